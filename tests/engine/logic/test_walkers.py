"""Walkers, in whole games. The level check judges where they can go, and the level's own floors how they go."""

import math
import random

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from magicengine import api
from magicengine.compiler.navigation import bake
from magicengine.report.diagnostic import InputError
from magicengine.scene.level.ground import grounds
from support.buildings import Building
from support.levels import Level, agent, box, ramp, stairs, turned
from support.logic import kept, logic
from support.scenes import node
from support.walking import Game, length_of, scenery, solid, vec, walker

JUMPER = {"footing": 0.1, "drop": 2, "jump": {"height": 1, "distance": 3}}
FLOOR = solid("floor", -8, 8, -1, 0, -6, 6)
WALL = solid("wall_a", -0.2, 0.2, 0, 3, -6, -1) + solid("wall_b", -0.2, 0.2, 0, 3, 1, 6)  # With a doorway.


def yard(seed):
    """Blocks, ramps, stairs and beams at any angle, with a point on or under each."""
    rng = random.Random(seed)
    parts, points = [box(-8, 8, -1, 0, -8, 8)], {"start": (-7.2, 0, -7.2), "far": (7.2, 0, 7.2)}
    for number in range(9):
        x, z, top = rng.uniform(0.8, 2), rng.uniform(0.6, 1.2), rng.choice([0.2, 0.7, 0.9, 1.6])
        shapes = [
            (box(-x, x, 0, top, -z, z), top),
            (ramp(-x, x, -0.1, 0, top, -z, z), top / 2),
            (stairs(-0.98, 0, 7, z0=-z, z1=z), 0.72),
            (box(-x, x, top + 1, top + 1.2, -z, z), 0),
        ]
        (shape, y), at = rng.choice(shapes), np.array([rng.uniform(-5, 5), 0, rng.uniform(-5, 5)])
        parts.append(turned(shape, rng.uniform(0, 360)) + at)
        points[f"p{number}"] = (at[0], y, at[2])
    return Level(parts, seed), points


def house(seed):
    building = Building(2, 1, seed)
    return building.level, {f"room{number}": building.middle(room) for number, room in enumerate(building.rooms)}


def follow_routes(studio, level, points, abilities):
    """A walker is sent along each. Gives the checker's routes, the game at its end, and each walker's trail."""
    routes = api.check(level.write(studio.root, points, abilities), cwd=studio.root).results[0].routes
    start = level.placed(next(iter(points.values())))
    goals = {route.end: vec(level.placed(points[route.end])) for route in routes}
    walkers = (
        walker(id, start, abilities, "keep_apart=false", start=f"go_to(self, {goal})") for id, goal in goals.items()
    )
    game = Game(studio, scenery(studio, level), *walkers)
    trails = game.play(1200, *goals, until=lambda: all(game[f"{id}_arrived"] or game[f"{id}_no_way"] for id in goals))
    return routes, game, trails


@pytest.mark.parametrize("made, seed, abilities", [(yard, 1, {}), (yard, 2, JUMPER), (house, 1, {})])
def test_a_walker_arrives_wherever_the_level_check_finds_a_route(studio, made, seed, abilities):
    level, points = made(seed)
    routes, game, trails = follow_routes(studio, level, points, abilities)
    assert sum(route.reachable is True for route in routes) >= 3
    floors = grounds(level.solids, agent(radius=0.37, footing=0.05))[1]
    for route, trail in zip(routes, trails, strict=True):
        assert np.linalg.norm(np.diff(trail, axis=0), axis=1).max() < 0.3
        if not abilities:
            assert (floors.regions_at(trail, 0.25, 0.25)[0] >= 0).all(), route.end
        if route.reachable:
            assert game[f"{route.end}_arrived"], route.end
            assert math.dist(trail[-1, ::2], level.placed(points[route.end])[::2]) < 0.53
            assert length_of(trail) < 1.15 * length_of(route.path) + 0.5
        elif route.cause != "no-floor":
            assert game[f"{route.end}_no_way"] and not game[f"{route.end}_arrived"], route.end
    assert any("jump" in route.legs for route in routes) == bool(abilities)


def test_a_walker_reaches_a_lever_on_a_thin_wall_from_its_own_side_only(studio):
    asks = "before = can_reach(self, Vec3(-0.03, 1, 0)); behind = can_reach(self, Vec3(0.05, 1, 0))"
    pane = solid("pane", -0.03, 0.03, 0, 3, -6, 6)
    game = Game(studio, FLOOR + pane, kept(before="bool", behind="bool"), walker("w", (-3, 0, 0), {}, step=asks))
    game.play(2)
    assert game["before"] and not game["behind"]


def test_a_walker_jumps_a_gap_in_an_arc_and_drops_but_cannot_come_back(studio):
    ledges = solid("a", 0, 4, -1, 0) + solid("b", 6, 10, -1, 0.5) + solid("c", 10, 16, -2, -1.2)
    asks = "up = can_reach(self, Vec3(1, 0, 0)); airborne += self.grounded ? 0 : 1"
    game = Game(
        studio,
        ledges,
        kept(up="bool", airborne="int"),
        walker("w", (1, 0, 0), JUMPER, start="go_to(self, Vec3(14, -1.2, 0))", step=asks),
    )
    game.play(1)
    assert game["up"]
    (trail,) = game.play(400, "w", until=lambda: game["w_arrived"])
    assert trail[-1] == pytest.approx([14, -1.2, 0], abs=0.11)
    assert 0.5 < trail[(trail[:, 0] > 4) & (trail[:, 0] < 6), 1].max() <= 1.001
    assert trail[(trail[:, 0] > 5.62) & (trail[:, 0] < 10.38), 1].min() > 0.19  # Its body is clear of the ledge.
    assert not game["up"] and game["airborne"] > 20


def test_a_walker_drops_from_a_balcony_rather_than_go_back_to_its_stairs(studio):
    level = Level([box(0, 30, -1, 0), stairs(2, 0, 8, z0=1, z1=3), box(4.24, 30, 0, 1.44, 1, 3)])
    game = Game(
        studio, scenery(studio, level), walker("w", (26, 1.44, 2), {"drop": 2}, start="go_to(self, Vec3(26, 0, -2))")
    )
    (trail,) = game.play(200, "w", until=lambda: game["w_arrived"])
    assert game["w_arrived"] and length_of(trail) < 6


@pytest.mark.parametrize(
    "opens", ["despawn(self)", "self.y = approach(self.y, 2, 0.05)", "self.z = approach(self.z, 1.9, 0.05)"]
)
def test_a_walker_waits_at_a_shut_gate_and_goes_on_once_it_opens(studio, opens):
    door = solid("door", -0.1, 0.1, 0, 3, -1, 1) + logic(
        "opener", "machine", "node=door", step=f"if time > 1.5 {{ {opens} }}"
    )
    asks = "is_open = can_reach(self, Vec3(4, 0, 0))"
    game = Game(
        studio,
        FLOOR,
        WALL,
        door,
        kept(is_open="bool"),
        walker("w", (-4, 0, 3), start="go_to(self, Vec3(4, 0, 0))", step=asks),
    )
    game.play(88)
    assert game["w_no_way"] and not game["w_arrived"] and not game["is_open"]
    assert game.at("w") == pytest.approx([-0.5, 0, 0], abs=0.11)
    game.play(200, until=lambda: game["w_arrived"])
    assert game["w_arrived"] and game["is_open"] and not game["w_no_way"]


def test_a_gate_that_shuts_in_a_walkers_face_leaves_it_no_way(studio):
    door = solid("door", -0.1, 0.1, 0, 3, -1, 1) + logic(
        "m", "machine", start="door.shown = false", step="door.shown = steps > 5"
    )
    orders = {"start": "go_to(self, Vec3(4, 0, 0))", "step": "is_open = can_reach(self, Vec3(4, 0, 0))"}
    game = Game(studio, FLOOR, WALL, door, kept(is_open="bool"), walker("w", (-0.5, 0, 0), speed=0.5, **orders))
    game.play(40)
    assert game["w_no_way"] and not game["is_open"] and game.at("w")[0] < -0.49


def test_a_walker_steps_down_from_a_moving_solid_and_never_into_a_gap(studio):
    stands = solid("block", -1, 1, 0, 0.8, -1, 1) + solid("raft", 9.5, 11, -1, 0, -1, 1)
    moves = logic("m", "machine", step="block.x += 0; raft.x += 0")
    walkers = (
        walker(id, at, start="go_to(self, Vec3(-5, 0, 0))") for id, at in (("a", (0.2, 0.8, 0)), ("b", (10.2, 0, 0)))
    )
    game = Game(studio, FLOOR, stands, moves, *walkers)
    game.play(200)
    assert game["a_arrived"] and game["b_no_way"] and game.at("b")[1] == pytest.approx(0, abs=0.01)


def test_a_gate_that_shuts_sends_a_walker_another_way(studio):
    wall = solid("wall_a", -0.2, 0.2, 0, 3, -4, -1) + solid("wall_b", -0.2, 0.2, 0, 3, 1, 6)
    door = solid("door", -0.1, 0.1, 0, 3, -1, 1) + logic(
        "shutter", "machine", start="door.shown = false", step="door.shown = time > 0.4"
    )
    game = Game(studio, FLOOR, wall, door, walker("w", (-6, 0, 0), start="go_to(self, Vec3(4, 0, 0))"))
    (trail,) = game.play(300, "w", until=lambda: game["w_arrived"])
    assert abs(trail[20, 2]) < 0.01 and trail[:, 2].min() < -4.3 and game["w_arrived"]


def test_a_walker_feels_its_way_round_a_solid_that_has_been_moved_into_it(studio):
    crate = solid("crate", -0.6, 0.6, 0, 1, 4, 5.2) + logic("mover", "machine", start="crate.z = 0")
    game = Game(studio, FLOOR, crate, walker("w", (-4, 0, 0), start="go_to(self, Vec3(4, 0, 0))"))
    (trail,) = game.play(240, "w", until=lambda: game["w_arrived"])
    assert game["w_arrived"]
    assert np.linalg.norm((np.abs(trail[:, ::2]) - 0.6).clip(0), axis=1).min() > 0.39


def test_a_chaser_follows_round_walls_and_is_never_near_through_one(studio):
    quarry = node("quarry", "group", "position=[0.7, 0, 5]")
    runs = logic(
        "runs", "machine", "node=quarry", step="if time > 3 and time < 5 { self.x += 2 * dt; self.z -= 4 * dt }"
    )
    game = Game(studio, FLOOR, WALL, quarry, runs, walker("w", (-0.7, 0, 5), step="chase(self, quarry, 1.5)"))
    (trail,) = game.play(170, "w", until=lambda: game["w_arrived"])
    assert game["w_arrived"] and trail[-1, 0] > 0.5
    walks, flees = game.play(230, "w", "quarry")
    assert np.linalg.norm(walks - flees, axis=1).max() < 2.2 and game["w_arrived"]


def test_a_chaser_keeps_pace_with_a_slow_quarry_and_a_pack_comes_to_rest_around_it(studio):
    quarry = node("quarry", "group") + logic("strolls", "machine", step="quarry.x = min(time, 2)")
    pack = [
        walker(f"w{n}", (-1 - 6 * (n > 0), 0, n - 3 * (n > 0)), speed=3, step="chase(self, quarry)") for n in range(7)
    ]
    game = Game(studio, FLOOR, quarry, *pack)
    trails = game.play(360, *(f"w{n}" for n in range(7)))
    assert np.diff(trails[0, 40:110, 0]) == pytest.approx(1 / 60, abs=0.001)
    assert max(length_of(trail[-30:]) for trail in trails) < 0.02 and pdist(trails[:, -1]).min() > 0.75
    assert any(game[f"w{n}_arrived"] for n in range(7)) and math.dist(trails[:, -1].mean(axis=0), (2, 0, 0)) < 2


def test_a_chaser_has_no_way_to_one_that_is_near_but_walled_off(studio):
    shut = solid("wall", -0.1, 0.1, 0, 3, -6, 6) + node("quarry", "group", "position=[0.6, 0, 0]")
    game = Game(studio, FLOOR, shut, walker("w", (-3, 0, 0), step="chase(self, quarry, 2)"))
    game.play(60)
    assert game["w_no_way"] and not game["w_arrived"] and game.at("w")[0] == pytest.approx(-0.5, abs=0.02)


def test_a_walker_that_is_dropped_or_moved_finds_its_way_again_and_halts_when_told(studio):
    step = "if steps == 60 { self.position = Vec3(-6, 0, -5) }; "
    step += "if steps == 260 { go_to(self, Vec3(-6, 0, 0)) }; if steps == 280 { halt(self) }"
    game = Game(studio, FLOOR, WALL, walker("w", (-4, 2, 4), start="go_to(self, Vec3(4, 0, 4))", step=step))
    game.play(250)
    assert game["w_arrived"] and game.at("w") == pytest.approx([4, 0, 4], abs=0.11)
    (trail,) = game.play(80, "w")
    assert length_of(trail) > 1 and length_of(trail[-20:]) == 0 and not game["w_arrived"]


def test_questions_about_the_floor(studio):
    asks = [
        "near_x = nearest_floor(self, Vec3(0.1, 0, 4)).x; top_y = nearest_floor(self, Vec3(5, 2.1, 0)).y",
        "foot_y = nearest_reachable(self, Vec3(5, 2.1, 0)).y; edge_x = nearest_floor(self, Vec3(-900, 0, 40)).x",
        "corner_z = next_corner(self).z",
    ]
    figures = {"near_x": 0.6, "top_y": 2, "foot_y": 0, "edge_x": -7.6, "corner_z": 0.7}
    variables = kept(**dict.fromkeys(figures, "fixed"))
    game = Game(
        studio,
        FLOOR,
        WALL,
        solid("tower", 4, 6, 0, 2, -1, 1),
        variables,
        walker("w", (-6, 0, 4), start="go_to(self, Vec3(6, 0, 4))", step="; ".join(asks)),
    )
    game.play(3)
    assert {id: game[id] for id in figures} == pytest.approx(figures, abs=0.12)


def test_a_way_longer_than_a_corridor_is_found_over_several_steps(studio):
    baffles = [box(2 * n, 2 * n + 0.2, 0, 3, *((-2, 0.2) if n % 2 else (-0.2, 2))) for n in range(1, 26)]
    level = Level([box(0, 52, -1, 0, -2, 2), *baffles])
    game = Game(studio, scenery(studio, level), walker("w", (1, 0, 0), speed=12, start="go_to(self, Vec3(51.2, 0, 0))"))
    (trail,) = game.play(500, "w", until=lambda: game["w_arrived"])
    strides = np.linalg.norm(np.diff(trail, axis=0), axis=1)
    assert game["w_arrived"] and strides[0] == 0 and strides[30:-1].min() > 0.1


def test_two_crowds_pass_in_a_doorway_and_javascript_agrees(studio):
    copies = logic("copies", "template", "node=w, copies=12") + kept(there="int")
    start = "for i in 0..12 { let each = spawn(w); each.x = (i % 2 * 2 - 1) * 4; each.z = i / 2 - 2.5 }"
    tally = logic("tally", "machine", start=start, step="there = 0; for each in w { there += arrived(each) ? 1 : 0 }")
    game = Game(
        studio,
        FLOOR,
        WALL,
        copies,
        tally,
        walker("w", (0, 0, 0), speed=4, start="go_to(self, Vec3(-self.x, 0, 0), 0.5)"),
    )
    gaps = []
    game.play(900, until=lambda: gaps.append(pdist(game.poses("w")[1:, :3]).min()) or game["there"] == 12)
    assert game["there"] == 12 and np.median(gaps) > 0.55
    game.play(60)
    assert pdist(game.poses("w")[1:, :3]).min() > 0.75
    assert game.digests_in_javascript() == game.digests


def test_walkers_that_meet_where_there_is_no_room_squeeze_past(studio):
    plank = solid("plank", -6, 6, -1, 0, -0.45, 0.45)
    ways = (walker(id, (x, 0, 0), start=f"go_to(self, Vec3({-x}, 0, 0))") for id, x in (("a", -4), ("b", 4)))
    game = Game(studio, plank, *ways)
    trails = game.play(300, "a", "b", until=lambda: game["a_arrived"] and game["b_arrived"])
    assert game["a_arrived"] and game["b_arrived"] and np.abs(trails[:, :, 1:]).max() < 0.06


def test_each_agent_has_floors_of_its_own(studio):
    sent = {"start": "go_to(self, Vec3(4, 0, 0))", "attrs": "keep_apart=false"}
    game = Game(
        studio, FLOOR, WALL, walker("giant", (-4, 0, 0), {"radius": 1.1}, **sent), walker("mouse", (-4, 0, 3), **sent)
    )
    game.play(150)
    assert game["giant_no_way"] and game["mouse_arrived"] and not game["giant_arrived"]


def test_a_bake_is_kept_until_the_solids_change(studio, monkeypatch):
    def bakes(floor, *flags):
        monkeypatch.setattr(bake, "_recent", {})  # As in a new process.
        made.clear()
        assert studio.scene(floor, walker("w", (0, 0, 0))).build(*flags).status == 0
        return len(made)

    made, run = [], bake.BakeNavmeshes.run
    monkeypatch.setattr(bake.BakeNavmeshes, "run", lambda job: made.append(job) or run(job))
    first, second = solid("floor", -3.17, 3, -1, 0), solid("floor", -3.18, 3, -1, 0)
    assert [bakes(first, "--no-cache"), bakes(first), bakes(first), bakes(second)] == [1, 1, 0, 1]


def test_an_order_to_an_actor_that_is_no_walker_stops_the_game(studio):
    who = logic("who", "var", "type=actor") + logic("m", "machine", step="halt(who); go_to(who, Vec3()); who = floor")
    game = Game(studio, FLOOR, who, walker("w", (0, 0, 0)))
    game.play(1)  # An order to `none` is ignored.
    with pytest.raises(InputError, match="is no walker"):
        game.play(1)


def test_a_floor_that_logic_can_hide_must_be_named_as_still(studio):
    hides = logic("hides", "machine", step="floor.shown = time < 100")
    (fault,) = studio.scene(FLOOR, hides, walker("w", (0, 0, 0))).check().found("logic/invalid")
    assert "has no floor that `w` can stand on" in fault["message"] and "`still`" in fault["help"]
    game = Game(studio, FLOOR, hides, walker("w", (0, 0, 0), attrs="still=floor", start="go_to(self, Vec3(3, 0, 0))"))
    game.play(60)
    assert game["w_arrived"]


@pytest.mark.parametrize(
    "nodes, message",
    [
        (logic("way", "walker", "node=floor"), "`way` needs a character, and `floor` is none"),
        (walker("w", (0, 0, 0)) + logic("z", "walker", "node=w"), "`z` is a second walker of `w`"),
        (walker("w", (0, 0, 0), start="go_to(floor, Vec3())"), "`go_to` needs a walker, and `floor` is none"),
        (logic("m", "machine", "node=floor", step="halt(self)"), "`halt` needs a walker"),
    ],
)
def test_mistakes_are_found_before_the_game_runs(studio, nodes, message):
    said = studio.scene(FLOOR, nodes).check()
    assert said.status and any(message in each["message"] for each in said.diagnostics), said.diagnostics
