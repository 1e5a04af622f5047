"""What stops the best route, and why a point has no standing place."""

import math
import random
import re

import numpy as np
import pytest
from pytest import approx

from magicengine.checkers.level.causes import Causes
from magicengine.scene.level.ground import grounds
from magicengine.scene.level.moves import Moves
from support.levels import Level, agent, box, ramp, stairs, turned, walls

FLOOR, A, B = box(0, 12, -1, 0), (1.5, 0, 0), (10.5, 0, 0)
JUMPER = {"jump_height": 1, "jump_distance": 3}


class Asked:
    def __init__(self, parts, seed=1, is_generous=True, **abilities):
        self.level, real = Level(parts, seed), agent(**abilities)
        self.ground = grounds(self.level.solids, real)[is_generous]
        self.moves = Moves(self.ground)
        self.causes = Causes(self.ground, self.moves, real)

    def region(self, point):
        return self.ground.stands_near(self.level.placed(point), 0.4, 0.3, 0.3)[0].region

    def reached(self, point):
        regions = [self.region(point)]
        for region in regions:
            regions += [move.end.region for move in self.moves.from_region(region) if move.end.region not in regions]
        return regions

    def cause(self, start=A, end=B):
        reached = self.reached(start)
        assert self.region(end) not in reached
        return self.causes.between(reached, [self.region(end)])

    def no_floor(self, point):
        assert not self.ground.stands_near(self.level.placed(point), 0.4, 1.8, 0.3)
        return self.causes.no_floor(self.level.placed(point), 0.4)


def doorway(width, x=5, middle=0, name="", length=1):
    return {
        f"left{name}": box(x, x + length, 0, 3, -3, middle - width / 2),
        f"right{name}": box(x, x + length, 0, 3, middle + width / 2, 3),
    }


def told(cause):
    return cause.kind, set(cause.between), cause.further


def test_a_gap_is_named_with_its_sides_width_and_place():
    asked = Asked({"floor": FLOOR, **doorway(0.79, middle=1)})
    cause = asked.cause()
    assert told(cause) == ("gap", {"left", "right"}, 0)
    assert cause.figures == approx({"width": 0.79, "change": 0.02}, abs=1e-4)
    assert asked.level.local(cause.at) == approx([5.5, 0, 1], abs=0.51)
    assert math.dist(*cause.span) == approx(0.79, abs=5e-4)
    assert cause.words.endswith("is 0.79 m wide, and the agent needs 0.8 m") and cause.help == "Widen it by 0.02 m."


def test_the_widest_of_the_narrow_ways_is_named_though_it_has_more_gaps():
    near = {"a": box(5, 6, 0, 3, -3, -2.3), "b": box(3, 9, 0, 3, -1.6, 1)}
    far = {"c": box(3, 4, 0, 3, 1.702, 3), "d": box(8, 9, 0, 3, 1.75, 3)}
    cause = Asked({"floor": FLOOR, **near, **far}).cause()
    assert told(cause) == ("gap", {"b", "c"}, 1) and cause.figures["width"] == approx(0.702, abs=1e-4)


def test_a_gap_between_two_corners():
    cause = Asked({"floor": FLOOR, "a": box(4, 5, 0, 3, -3, 0), "b": box(5.3, 6, 0, 3, 0.4, 3)}).cause()
    assert told(cause) == ("gap", {"a", "b"}, 0) and cause.figures["width"] == approx(0.5, abs=1e-4)


def test_a_long_corridor_that_bends_is_one_obstacle():
    parts = {
        "a": box(3, 6.65, 0, 3, -3, -1.95),
        "b": box(3, 6, 0, 3, -1.3, 3),
        "c": box(6.65, 9, 0, 3, -3, 1.5),
        "d": box(6, 9, 0, 3, 2.1, 3),
    }
    cause = Asked({"floor": FLOOR, **parts}).cause()
    assert told(cause) == ("gap", {"c", "d"}, 0) and cause.figures["width"] == approx(0.6, abs=1e-4)


@pytest.mark.parametrize("footing, width, needed", [(0.4, 0.5, "0.8"), (0.1, 0.15, "0.2")])
def test_a_plank(footing, width, needed):
    parts = {"a": box(0, 4, -1, 0), "plank": box(4, 8, -0.1, 0, 0, width), "b": box(8, 12, -1, 0)}
    cause = Asked(parts, footing=footing).cause()
    assert told(cause) == ("ledge", {"plank"}, 0)
    assert cause.words == f"the ledge of `plank` is {width} m wide, and the agent needs {needed} m"


def test_a_ledge_along_a_wall():
    parts = {"a": box(0, 4, -1, 0), "sill": box(4, 8, -0.1, 0, 0, 0.4), "b": box(8, 12, -1, 0)}
    cause = Asked(parts | {"cliff": box(4, 8, -5, 5, 0.4, 3)}, footing=0.1).cause()
    assert cause.words == "the ledge of `sill` beside `cliff` is 0.4 m wide, and the agent needs 0.5 m"


def test_the_lowest_beam_of_a_low_stretch_is_named():
    cause = Asked({"floor": FLOOR, "roof": box(4, 8, 1.7, 4), "pipe": box(6, 6.05, 1.5, 1.7)}).cause()
    assert told(cause) == ("headroom", {"pipe"}, 0) and cause.figures["headroom"] == approx(1.5)


@pytest.mark.parametrize("seed", range(3))
def test_a_low_duct_that_bends_twice(seed):
    parts = {"a": box(3, 6.5, 0, 3, -3, -2.5), "b": box(3, 5.5, 0, 3, -1.5, 3), "c": box(6.5, 9, 0, 3, -3, 1.5)}
    parts |= {"d": box(5.5, 9, 0, 3, 2.5, 3), "duct": box(3, 9, 1.2, 3), "pipe": box(5.5, 6.5, 1.1, 1.2, 0, 0.02)}
    cause = Asked({"floor": FLOOR, **parts}, seed).cause()
    assert told(cause) == ("headroom", {"pipe"}, 0) and cause.figures["headroom"] == approx(1.1)


def test_a_plank_between_two_towers_that_do_not_touch_it():
    parts = {"a": box(0, 4, -1, 0), "plank": box(4, 8, -0.1, 0, -0.2, 0.2), "b": box(8, 12, -1, 0)}
    parts |= {"left": box(5, 7, -5, 3, -3, -0.3), "right": box(5, 7, -5, 3, 0.3, 3)}
    cause = Asked(parts, footing=0.05).cause()
    assert told(cause) == ("gap", {"left", "right"}, 0) and cause.figures["width"] == approx(0.6)


def test_stairs_with_one_high_step():
    parts = {"floor": FLOOR, "lower": stairs(4, 0, 4), "high": box(5.12, 5.4, 0, 1.07), "upper": stairs(5.4, 1.07, 3)}
    cause = Asked(parts | {"top": box(6.24, 12, 0, 1.61)}).cause(end=(10.5, 1.61, 0))
    assert cause.words == "the step from `lower` to `high` is 0.35 m high, and the agent takes 0.3 m"
    assert cause.further == 0


@pytest.mark.parametrize("abilities", [{"radius": 0.001}, {"slope": 90}, {"slope": 0}, {"step": 0}, {"footing": 0}])
def test_a_step_is_a_step_for_any_agent(abilities):
    cause = Asked({"floor": FLOOR, "ledge": box(6, 12, 0, 1.3)}, **abilities).cause(end=(10.5, 1.3, 0))
    assert told(cause) == ("step", {"floor", "ledge"}, 0) and cause.figures["step"] == approx(1.3)


def test_a_tilted_step_is_low_enough_only_across_the_whole_body():
    def parts(change):
        return {"floor": FLOOR, "top": turned(ramp(-3, 3, -1, 0.5 - change, 1.7 - change, 6, 12), 90)}

    end = (10.5, 1.1, 0)
    change = Asked(parts(0)).cause(end=end).figures["change"]
    mended = Asked(parts(change), is_generous=False)
    assert mended.region((10.5, 1.1 - change, 0)) == mended.region(A)


def test_a_riser_at_the_top_of_a_slope_is_another_obstacle():
    parts = {"floor": FLOOR, "hill": ramp(6, 8, -1, 0, 2.2), "top": box(8, 12, 0, 3)}
    assert told(Asked(parts).cause(end=(10.5, 3, 0))) == ("step", {"hill", "top"}, 1)


def test_the_least_change_is_relative_to_the_agent():
    """Ten centimetres are an eighth of its width, and five are a sixth of its step."""
    parts = {"a": box(5, 6, 0, 3, -3, -2.5), "b": box(5, 6, 0, 3, -1.8, 1), "kerb": box(5, 6, 0, 0.35, 1, 3)}
    assert told(Asked({"floor": FLOOR, **parts}).cause()) == ("gap", {"a", "b"}, 0)
    assert Asked({"floor": FLOOR, **parts, "kerb": box(5, 6, 0, 0.32, 1, 3)}).cause().kind == "step"


def test_the_worst_of_several_obstacles_is_named_and_the_rest_are_counted():
    parts = {"floor": FLOOR, **doorway(0.75, x=3, length=0.2), "beam": box(5.5, 6, 1.2, 4), "dais": box(8, 12, 0, 0.33)}
    assert told(Asked(parts).cause(end=(10.5, 0.33, 0))) == ("headroom", {"beam"}, 2)


def test_a_low_hatch_that_is_narrow_too():
    cause = Asked({"floor": FLOOR, **doorway(0.4), "lintel": box(5, 6, 1.7, 3, -0.2, 0.2)}).cause()
    assert told(cause) == ("gap", {"left", "right"}, 1) and cause.figures["width"] == approx(0.4)


@pytest.mark.parametrize("is_up", [True, False])
def test_a_slope(is_up):
    top = 4 * math.tan(math.radians(47))
    asked = Asked({"floor": FLOOR, "hill": ramp(4, 8, -1, 0, top), "top": box(8, 12, 0, top)})
    cause = asked.cause(*[A, (10.5, top, 0)][:: 1 if is_up else -1])
    assert (cause.words, cause.further) == ("`hill` slopes at 47°, and the agent takes 45°", 0)


@pytest.mark.parametrize("thickness", [0, 0.2, 3])
def test_a_plain_wall(thickness):
    cause = Asked({"floor": FLOOR, "wall": box(5, 5 + thickness, 0, 3)}).cause()
    assert told(cause) == ("wall", {"wall"}, 0)


def test_a_gap_in_a_railing_does_not_skip_a_bar():
    bars = {f"bar{n}": box(5, 5.03, 0, 3, -3 + n * 0.15, -2.97 + n * 0.15) for n in range(41)}
    assert Asked({"floor": FLOOR, **bars}).cause().figures["width"] == approx(0.12)


@pytest.mark.parametrize("abilities, kind", [({}, "step"), (JUMPER, "jump")])
def test_a_fence_is_one_obstacle(abilities, kind):
    cause = Asked({"floor": FLOOR, "fence": box(5, 5.05, 0, 1.3)}, **abilities).cause()
    assert told(cause) == (kind, {"floor", "fence"}, 0)


def test_a_window_has_a_sill_and_a_lintel():
    parts = {**doorway(1.2), "sill": box(5, 6, 0, 1, -0.6, 0.6), "lintel": box(5, 6, 2, 3, -0.6, 0.6)}
    assert told(Asked({"floor": FLOOR, **parts}).cause()) == ("step", {"floor", "sill"}, 1)


@pytest.mark.parametrize(
    "parts, figure",
    [(doorway(0.79, 4.8, length=0.2), {"width": 0.79}), ({"parapet": box(4.8, 5, 0, 0.31)}, {"step": 0.31})],
)
def test_what_stands_at_the_brink_of_a_drop_that_is_allowed(parts, figure):
    cause = Asked({"a": box(0, 5, -3, 0), "b": box(5, 12, -3, -2), **parts}, drop=3).cause(end=(10.5, -2, 0))
    assert cause.figures.items() >= figure.items()


def test_a_floor_overhead():
    cause = Asked({"floor": FLOOR, "loft": box(0, 6, 2.8, 3)}).cause(end=(1.5, 3, 0))
    assert cause.words == "nothing leads up the 3 m from `floor` to `loft`"


def test_a_drop_that_is_too_deep():
    cause = Asked({"floor": FLOOR, "loft": box(0, 6, 2.8, 3)}, drop=2).cause(start=(1.5, 3, 0))
    assert cause.words == "the drop from `loft` to `floor` is 3 m deep, and the agent only drops 2 m"


def test_a_jump_that_is_too_long():
    cause = Asked({"a": box(0, 5, -1, 0), "b": box(7.4, 12, -1, 0)}, **JUMPER).cause()
    assert told(cause) == ("jump", {"a", "b"}, 0) and cause.figures["jump_distance"] == approx(3.2, abs=0.002)


def test_the_jumps_that_the_agent_can_make_are_not_counted():
    parts = {"a": box(0, 3, -1, 0), "b": box(5.4, 7, -1, 0), "c": box(8, 12, -1, 0)}
    assert told(Asked(parts, **JUMPER).cause()) == ("jump", {"a", "b"}, 0)


def test_a_wall_in_the_way_of_a_jump():
    parts = {"a": box(0, 5, -1, 0), "wall": box(5.7, 5.8, -9, 5, -9, 9), "b": box(6.5, 12, -1, 0)}
    assert told(Asked(parts, **JUMPER).cause()) == ("wall", {"wall"}, 0)


@pytest.mark.parametrize("gap", [2, 300])
def test_nothing_but_void(gap):
    cause = Asked({"a": box(-95, 5, -1, 0, -50, 50), "b": box(5 + gap, 105 + gap, -1, 0, -50, 50)})
    words = cause.cause(end=(10 + gap, 0, 0)).words
    assert words == f"there is nothing to walk on between `a` and `b`, {gap} m across, and the agent cannot jump"


def test_what_would_free_a_pit():
    parts = {"rim": box(0, 12, -4, 0, -3, 0), "pit": box(0, 12, -4, -2, 0, 3)}
    cause = Asked(parts, drop=3, **JUMPER).cause((6, -2, 1.5), (6, 0, -1.5))
    assert told(cause) == ("jump", {"pit", "rim"}, 0) and cause.figures["jump_height"] == approx(2, abs=0.05)


@pytest.mark.parametrize(
    "parts, point, words",
    [
        ({}, (6, 5, 0), "it is 5 m above `floor`, and the agent is 1.8 m tall"),
        ({}, (20, 0, 0), "there is nothing below it"),
        ({}, (6, -3, 0), "there is nothing below it, and it is 2 m under `floor`"),
        ({}, (6, -0.6, 0), "it is inside `floor`, 0.6 m below its top"),
        ({"crate": box(4, 8, 0, 3)}, (6, 0, 0), "it is inside `crate`, 3 m below its top"),
        ({"table": box(4, 8, 0.7, 0.8)}, (6, 0, 0), "the headroom under `table` is 0.7 m, and the agent needs 1.8 m"),
        ({"roof": ramp(4, 8, 0, 0, 4 * 3**0.5)}, (6, 2 * 3**0.5, 0), "`roof` slopes at 60°, and the agent takes 45°"),
        ({"cell": walls(5, 5.5, 0, 3, -2, 2, 1)}, (5.2, 0, 0), "the gap between two parts of `cell` is 0.5 m wide"),
        (
            {"room": walls(4, 8, 0, 3, -2, 2, 0.5)},
            (4.05, 0, 1.9),
            "it is 0.05 m from `room`, and the agent needs 0.4 m",
        ),
        ({"post": box(6, 6.3, 0, 3, 0, 0.4)}, (6.15, 3, 0.2), "the ledge of `post` is 0.3 m wide"),
    ],
)
def test_why_a_point_has_no_standing_place(parts, point, words):
    assert Asked({"floor": FLOOR, **parts}).no_floor(point).words.startswith(words)


def test_a_point_can_be_moved_to_where_it_is_told():
    asked = Asked({"floor": FLOOR, "crate": box(4, 8, 0, 3)}, seed=None)
    assert asked.no_floor((4.5, 0, 1)).help == (
        "Move the point 0.9 m, to the nearest standing place: [3.6, 0, 1] on `floor`. "
        "A `tolerance` of 0.91 m would also do."
    )


def test_a_far_place_reads_as_three_numbers():
    asked = Asked({"floor": box(4000, 4012, -1, 0)}, seed=None)
    assert "[4000.4, 0, 0] on `floor`" in asked.no_floor((0, 0, 0)).help


def test_a_level_with_nowhere_to_stand():
    assert "can stand nowhere" in Asked({"wall": box(0, 0, 0, 3)}).no_floor(A).help


def a_gap(rng, change):
    width, middle, length = rng.uniform(0.2, 0.79) + change, rng.uniform(-1, 1), rng.uniform(0.05, 3)
    return {"floor": FLOOR, **doorway(width, 4, middle, length=length)}, B


def a_gap_beside_a_turned_pillar(rng, change):
    pillar = turned(box(-1, 1, 0, 3, -1, 1), rng.uniform(0, 90)) + np.array([6, 0, -1])
    side = pillar[..., 2].max() + rng.uniform(0.2, 0.79) + change
    return {"floor": FLOOR, "a": box(5.9, 6.1, 0, 3, -3, -1), "pillar": pillar, "b": box(3, 9, 0, 3, side, 3)}, B


def a_ledge(rng, change):
    plank = box(4, 8, -0.1, 0, 0, rng.uniform(0.3, 0.79) + change)
    return {"a": box(0, 4, -1, 0), "plank": plank, "b": box(8, 12, -1, 0)}, B


def a_headroom(rng, change):
    return {"floor": FLOOR, "beam": box(4, rng.uniform(4.02, 8), rng.uniform(0.6, 1.79) + change, 5)}, B


def a_headroom_over_a_ramp(rng, change):
    top = rng.uniform(0.5, 3)
    beam = box(5, 6, top / 2 + rng.uniform(1, 1.78) + change, 8)
    return {"floor": FLOOR, "ramp": ramp(4, 8, -1, 0, top), "top": box(8, 12, 0, top), "beam": beam}, (10.5, top, 0)


def a_headroom_under_a_pitched_roof(rng, change):
    half = turned(ramp(0, 3, 0, -1, -3, 5, 6) * [1, -1, 1], 90)[..., [0, 1, 2]] * [1, -rng.uniform(0.2, 0.5), 1]
    half[..., 1] = np.where(half[..., 1] == 0, 5, half[..., 1] + rng.uniform(1.5, 1.9) + change)
    return {"floor": FLOOR, "roof": np.concatenate([half, half * [1, 1, -1]])}, B


def a_step(rng, change):
    steps, rise = rng.randrange(1, 6), rng.uniform(0.31, 1) - change
    top = 0.18 * steps + rise
    return {"floor": FLOOR, "stairs": stairs(4, 0, steps), "top": box(4 + 0.28 * steps, 12, 0, top)}, (10.5, top, 0)


def a_slope(rng, change):
    top = 2 * math.tan(math.radians(rng.uniform(45.5, 70) - change))
    return {"floor": FLOOR, "hill": ramp(6, 8, -1, 0, top), "top": box(8, 12, 0, top)}, (10.5, top, 0)


def a_drop(rng, change):
    depth = rng.uniform(0.32, 2) - change
    return {"a": box(0, 5, -4, 0), "b": box(5, 12, -4, -depth)}, (10.5, -depth, 0)


def a_jump_across(rng, change):
    gap, rise = rng.uniform(3, 4) - change, rng.uniform(-1, 0.9)
    return {"a": box(0, 5, -3, 0), "b": box(5 + gap, 12, -3, rise)}, (10.5, rise, 0)


def a_jump_up(rng, change):
    rise = rng.uniform(1.05, 2) - change
    return {"floor": FLOOR, "top": box(6, 12, 0, rise)}, (10.5, rise, 0)


FAULTS = [a_gap, a_gap_beside_a_turned_pillar, a_ledge, a_headroom, a_headroom_over_a_ramp]
FAULTS += [a_headroom_under_a_pitched_roof, a_step, a_slope, a_drop, a_jump_across, a_jump_up]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("built", FAULTS)
def test_the_stated_change_opens_the_way_and_a_little_less_does_not(built, seed):
    parts, end = built(random.Random(seed), 0)
    abilities = JUMPER if "jump" in built.__name__ else {}
    cause = Asked(parts, seed, **abilities).cause(end=end)
    assert (cause.kind, cause.further) == (built.__name__.split("_")[1], 0)
    less = {"slope": 1, "jump": 0.06}.get(cause.kind, 0.03)
    for change, opens in (cause.figures["change"], True), (cause.figures["change"] - less, False):
        parts, end = built(random.Random(seed), change)
        mended = Asked(parts, seed, is_generous=not opens, **abilities)
        assert (mended.region(end) in mended.reached(A)) is opens


@pytest.mark.parametrize("seed", range(8))
def test_the_stated_jump_gets_there(seed):
    rng = random.Random(seed)
    gap, rise = rng.choice([(rng.uniform(3, 4), rng.uniform(-1, 0.9)), (rng.uniform(0, 2), rng.uniform(1.1, 2))])
    parts, end = {"a": box(0, 5, -3, 0), "b": box(5 + gap, 12, -3, rise)}, (10.5, rise, 0)
    abilities = JUMPER if seed % 4 else {}
    advice = Asked(parts, seed, **abilities).cause(end=end).help
    stated = {key.replace(".", "_"): float(amount) for key, amount in re.findall(r"`(\S+)` of (\S+) m", advice)}
    stronger = Asked(parts, seed, is_generous=False, **abilities | stated)
    assert stronger.region(end) in stronger.reached(A)


@pytest.mark.parametrize("seed", [2, 14, 17, 23, 27])
def test_in_clutter_the_gap_is_that_of_the_widest_agent_that_gets_through(seed):
    """Triangles are flipped and doubled too."""
    rng, parts = random.Random(seed), {"floor": FLOOR}
    for n in range(rng.randrange(8, 30)):
        x, z = rng.uniform(0.05, 1), rng.uniform(0.05, 1)
        part = turned(box(-x, x, 0, 3, -z, z), rng.choice([0, rng.uniform(0, 90)]))
        part += [rng.uniform(3.5, 8.5), 0, rng.uniform(-3, 3)]
        parts[f"crate{n}"] = np.concatenate([part[:6, ::-1], part[3:]])
    width = Asked(parts, seed).cause().figures["width"]
    for diameter, opens in (width - 0.001, True), (width + 0.005, False):
        asked = Asked(parts, seed, radius=diameter / 2)
        assert (asked.region(A) == asked.region(B)) is opens
