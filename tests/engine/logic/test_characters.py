"""Characters, triggers and rays, as a game meets them. Courses stand side by side, so one build serves many."""

import math
import random

import numpy as np
import pytest

from magicengine import api
from support import levels
from support.characters import Puppet
from support.levels import AGENT, Level, ramp, stairs, terrain
from support.logic import after, in_javascript, kept, logic, session_of
from support.scenes import Studio, box, mesh, node
from support.witness import crossings

JUMPER = AGENT | {"jump": {"height": 1, "distance": 3}}
SOLID = logic("solids", "collider")
FLOOR = box("floor", "size=[40, 1, 40], position=[0, -1, 0]")
WORLD = mesh("world", "level.obj") + SOLID


def slope(degrees):
    top = 3 * math.tan(math.radians(degrees))
    return [ramp(2, 5, -1, 0, top), levels.box(5, 12, 0, top)]


def gap(width):
    return [levels.box(3, 4, 0, 3, -3, -width / 2), levels.box(3, 4, 0, 3, width / 2, 3)]


COURSES = {
    "flat": [],
    "low step": [levels.box(3, 12, 0, 0.29)],
    "high step": [levels.box(3, 12, 0, 0.31)],
    "gentle slope": slope(44),
    "steep slope": slope(47),
    "wide gap": gap(0.81),
    "narrow gap": gap(0.79),
    "high beam": [levels.box(3, 4, 1.81, 3)],
    "low beam": [levels.box(3, 4, 1.79, 3)],
    "lintel before a step": [levels.box(3, 12, 0, 0.25), levels.box(2, 2.99, 1.81, 3)],
    "low room over a step": [levels.box(3, 12, 0, 0.2), levels.box(1.5, 6, 1.99, 3)],
    "stairs": [stairs(2, 0, 8, 0.29, 0.2), levels.box(3.6, 12, 0, 2.32)],
    "sheet": [levels.box(3, 3, 0, 3), levels.box(-2, 3, 3, 3)],
    "low ledge": [levels.box(3, 12, 0, 0.98)],
    "high ledge": [levels.box(3, 12, 0, 1.02)],
    "moulding": [levels.box(3, 12, 0, 1.7), levels.box(2.8, 3, 0.8, 0.9)],
    "shelf": [levels.box(3, 12, 0, 1.7), levels.box(2.5, 3, 0.8, 0.9)],
    "gully": [terrain(0, 2, -3, 3, np.array([[6, 6], [2, 2], [6, 6]]))],
}
Z = {name: 10.0 * number for number, name in enumerate(COURSES)}


@pytest.fixture(scope="module")
def hero(tmp_path_factory):
    studio = Studio(tmp_path_factory.mktemp("characters"))
    parts = [part + np.array([0, 0, Z[name]]) for name in COURSES for part in COURSES[name]]
    studio.write({"level.obj": Level([levels.box(-4, 12, -1, 0, -4, 200), *parts]).obj()})
    return Puppet(studio, JUMPER, WORLD)


@pytest.mark.parametrize(
    "name, height",
    [
        *{"low step": 0.29, "gentle slope": 2.897, "wide gap": 0, "high beam": 0, "stairs": 2.32}.items(),
        ("lintel before a step", 0.25),
        *((name, None) for name in ("high step", "steep slope", "narrow gap", "low beam", "low room over a step")),
    ],
)
def test_it_walks_what_its_agent_can_and_no_more(hero, name, height):
    hero.put((0, 0, Z[name]))
    x, y, _ = hero.walk(1, 0, 110)[-1]
    if height is None:
        assert x < 3.1
        assert hero["is_blocked"] and not hero["is_crushed"]
    else:
        assert x > 6.5
        assert y == pytest.approx(height, abs=0.002)


def test_it_keeps_its_feet_on_a_slope_and_its_ground_on_stairs(hero):
    hero.put((6, 2.897, Z["gentle slope"]))
    trail = hero.walk(-1, 0, 80)
    assert trail[:, 1] == pytest.approx((trail[:, 0] - 2).clip(0, 3) * math.tan(math.radians(44)), abs=0.005)
    hero.put((4.5, 2.32, Z["stairs"]))
    for _ in range(70):
        hero.walk(-1, 0, 1)
        assert hero["is_grounded"]
    assert hero.wait(30)[1] == 0


def test_it_slides_along_a_wall_and_faces_its_way(hero):
    hero.put((2, 0, Z["high ledge"] - 2))
    x, _, z = hero.walk(1, 1, 60)[-1]
    assert x == pytest.approx(2.6, abs=0.002)
    assert z - Z["high ledge"] > 0.3
    assert hero["at_yaw"] == pytest.approx(45, abs=0.01)


def test_a_jump_rises_and_carries_as_its_agent_says(hero):
    hero.put((-3, 0, 0))
    hero.walk(1, 0, 20)
    hero["hop"] = 1
    start = hero.walk(1, 0, 1)[0]
    trail = hero.walk(1, 0, 60)
    assert trail[:, 1].max() == pytest.approx(1, abs=0.002)
    assert trail[trail[:, 1] == 0][0, 0] - start[0] == pytest.approx(3, abs=4 / 60 + 0.01)


@pytest.mark.parametrize("name, height", [("low ledge", 0.98), ("high ledge", 0)])
def test_a_jump_gets_onto_no_ledge_above_its_height(hero, name, height):
    hero.put((2.5, 0, Z[name]))
    hero["hop"] = 1
    assert hero.walk(1, 0, 70)[-1, 1] == pytest.approx(height, abs=0.001)


@pytest.mark.parametrize("name, height", [("shelf", 1.7), ("moulding", 0)])
def test_it_climbs_by_no_ledge_that_a_level_gives_no_room_on(hero, name, height):
    hero.put((1.5, 0, Z[name]))
    for _ in range(100):
        hero["hop"] = hero["is_grounded"] and hero.at[1] < 1
        hero.walk(1, 0, 1)
    assert hero.land()[1] == pytest.approx(height, abs=0.001)


def test_a_ceiling_ends_a_jump(hero):
    hero.put((4.5, 0, Z["high beam"]))
    hero.walk(-0.5, 0, 32)
    hero["hop"] = 1
    hero.wait(2)
    assert hero["is_ceiling"]
    assert hero.wait(10)[1] == 0


def test_it_slides_off_a_steep_slope_and_can_jump_out_of_a_gully(hero):
    hero.put((4, 3, Z["steep slope"]))
    x, y, _ = hero.land()
    assert x < 2.1 and y == 0
    hero.put((1.2, 7, Z["gully"]))
    wedged = hero.land()[1]
    assert 2 < wedged < 4
    hero["hop"] = 1
    assert hero.wait(20)[1] > wedged + 0.8


def test_no_speed_takes_it_through_a_sheet(hero):
    for far in (30, 300, 3000):
        hero.put((0, 0, Z["sheet"]))
        hero["to_x"], hero["to_y"], hero["rise"] = far, 0, 0.05
        assert hero.wait(30)[0] == pytest.approx(2.6, abs=0.004)
    hero.put((0, 400, Z["sheet"]))
    hero.wait(300)
    assert hero.land()[1] == 3


def test_a_random_walk_among_rubble_never_sticks_or_crosses_a_triangle(studio):
    rng = random.Random(13)
    parts = [levels.box(-3, 3, -1, 0), levels.walls(-3, 3, 0, 6), levels.box(-4, 4, 5, 6, -4, 4)]
    parts.append(terrain(-1.5, 3, -3, 3, np.random.default_rng(13).uniform(-0.2, 0.9, (7, 9))))
    for _ in range(7):
        top = rng.uniform(0.1, 2.5)
        block = ramp(-rng.uniform(0, 0.8), 0.3, top - rng.uniform(0, 2), top, top + rng.uniform(0, 1.5), -0.7, 0.7)
        if rng.random() < 0.4:
            block = block[..., [1, 0, 2]] + np.array([0, rng.uniform(0, 3), 0])
        parts.append(levels.turned(block, rng.uniform(0, 360)) + np.array([rng.uniform(0, 3), 0, rng.uniform(-3, 3)]))
    level = Level(parts)
    studio.write({"level.obj": level.obj()})
    hero = Puppet(studio, JUMPER, WORLD, speed=6)
    trail = [hero.put((-2.5, 0, -2.5))]
    for _ in range(50):
        hero["hop"] = hero["is_grounded"] * rng.choice([0, 1])
        trail += list(hero.walk(rng.uniform(-0.8, 1), rng.uniform(-1, 1), 20))
        assert not hero["is_crushed"]
    chests = np.array(trail) + np.array([0, 1.2, 0])
    assert np.isinf(crossings(level.solids.triangles, chests[:-1], chests[1:])).all()
    assert chests[:, 1].min() > 1.199
    assert (np.ptp(chests, axis=0) > [4, 1.5, 1.5]).all()  # It got around.


def test_it_arrives_by_the_routes_that_the_level_checker_reports(studio):
    rng, kinds = random.Random(7), set()
    parts, points = [levels.box(-5, 5, -1, 0, -4, 4), stairs(5, 0, 6, 0.25, 0.3, -1, 1)], {"a": (-4.5, 0, -3.5)}
    for _ in range(5):
        block = ramp(-1, 1, -0.1, rng.choice([0, 0.2]), rng.choice([0.2, 0.6]), -0.6, 0.6)
        parts.append(levels.turned(block, rng.uniform(0, 360)) + np.array([rng.uniform(-3, 3), 0, rng.uniform(-2, 2)]))
    x, top = 6.8, 1.5
    for number, (across, rise) in enumerate([(0, 0), (rng.uniform(1, 2), 0.4), (0, -1.6), (rng.uniform(1, 2), -0.3)]):
        x, top = x + across, top + rise
        parts.append(levels.box(x, x + 2.5, -3, top, -1.5, 1.5))
        points[f"p{number}"], x = (x + 1.25, top, rng.uniform(-1, 1)), x + 2.5
    agent = JUMPER | {"drop": 2, "footing": 0.1}
    report = api.check(Level(parts, seed=3).write(studio.root, points, agent), cwd=studio.root)
    hero = Puppet(studio, agent, WORLD, attrs=", acceleration=30000, air_control=1")
    for route in report.results[0].routes:
        assert route.reachable
        assert hero.follow(route.path, route.legs) is None
        kinds.update(route.legs)
    assert kinds == {"walk", "drop", "jump"}


@pytest.fixture(scope="module")
def rider(tmp_path_factory):
    def moving(id, position, step, size="[4, 0.5, 4]"):
        return box(id, f"size={size}, position={position}") + logic(f"{id}_m", "machine", f"node={id}", step=step)

    return Puppet(
        Studio(tmp_path_factory.mktemp("characters")),
        JUMPER,
        box("floor", "size=[200, 1, 200], position=[0, -1, 0]"),
        SOLID,
        moving("ferry", [0, 1, 0], "self.vx = clock > 0 ? 2 : 0; self.vy = clock > 0 ? 3 * cos(clock * 6) : 0"),
        node("hub", "group", "position=[0, 1, 20]") + logic("hub_m", "machine", "node=hub", step="self.yaw += 1"),
        box("table", "parent=hub, size=[2, 0.25, 2], rotation=[0, 0.6, 0, 0.8], scale=3"),
        moving("ram", [-2, 0, 40], "self.velocity = Vec3(clock < 0 ? 2 : 0, 0, 0)", "[1, 3, 4]"),
        box("anvil", "size=[1, 3, 4], position=[2.5, 0, 40]"),
        moving("door", [2, 0, 60], "self.shown = not is_open", "[0.2, 3, 4]"),
        moving("hurdle", [2, 0, 80], "self.shown = not is_open", "[2, 1.15, 4]"),
        box("slab", "size=[2, 0.25, 2]") + logic("slabs", "template", "node=slab, copies=2"),
        logic("slab_solid", "collider", "node=slab"),
        logic("layer", "machine", start="for i in 0..2 { spawn(slab, 20 + 5 * i, i).z = -20 }"),
        logic("watch", "machine", "node=hero", step="slab_x = within(self.ground, slab) ? self.ground.x : 0"),
        logic("ticks", "machine", step="clock += sign(clock)"),
        *(logic(id, "var", "type=fixed") for id in ("clock", "slab_x")),
        logic("is_open", "var", "type=bool"),
    )


def test_it_rides_a_platform_and_lands_on_it_after_a_jump(rider):
    rider.put((1, 1.5, 1), 5)
    rider["clock"] = 1
    for _ in range(121):
        rider.wait(1)
        assert rider["is_grounded"]
    assert rider.at == pytest.approx((5, 1.5, 1), abs=0.06)
    rider["hop"] = 1
    assert rider.wait(120) == pytest.approx((9, 1.5, 1), abs=0.06)
    rider["clock"] = 0


def test_it_turns_with_a_platform_and_does_not_creep(rider):
    rider.put((2, 1.75, 20), 5)
    start, yaw = rider.at - [0, 0, 20], rider["at_yaw"]
    assert rider.wait(90) - [0, 0, 20] == pytest.approx(levels.turned(start, 90), abs=0.01)
    assert (rider["at_yaw"] - yaw) % 360 == pytest.approx(90, abs=0.2)
    assert rider.wait(270) - [0, 0, 20] == pytest.approx(start, abs=0.02)


def test_a_solid_pushes_it_and_crushes_it_against_another(rider):
    rider.put((0, 0, 40), 5)
    rider["clock"] = -1
    assert rider.wait(61)[0] == pytest.approx(0.9, abs=0.01)
    assert not rider["is_crushed"]
    assert rider.wait(26)[0] < 1.61
    assert rider["is_crushed"]
    rider["clock"] = 0


def test_it_jumps_no_higher_onto_a_solid_that_can_move(rider):
    rider.put((0.4, 0, 80))
    rider["hop"] = 1
    assert rider.walk(1, 0, 60)[-1] == pytest.approx((0.6, 0, 80), abs=0.004)


def test_a_hidden_solid_stops_nothing_and_a_spawned_one_is_ground(rider):
    rider.put((0, 0, 60))
    assert rider.walk(1, 0, 40)[-1, 0] == pytest.approx(1.5, abs=0.002)
    rider["is_open"] = True
    assert rider.walk(1, 0, 40)[-1, 0] > 3
    for x, top in ((20, 0.25), (25, 1.25)):
        rider.put((x, 2, -20))
        assert (rider.land()[1], rider["slab_x"]) == (top, x)
    rider.put((0, 0, -20))


def tallies(id, actor, what):
    """Counts the steps in which each question holds."""
    names = ("touching", "entered", "exited")
    steps = [f"if {name}({actor}, {what}) {{ {id}_{name} += 1 }}" for name in names]
    return kept(**{f"{id}_{name}": "int" for name in names}) + logic(f"{id}_tally", "machine", step=steps)


def trigger(id, position, attrs, start=None, pose=""):
    motion = logic(f"{id}_m", "machine", f"node={id}", start=start) if start else ""
    sensing = logic(f"{id}_c", "collider", f"node={id}, kind=trigger, {attrs}")
    return node(id, "group", f"position={position}{pose}") + sensing + motion


def test_triggers_count_the_whole_way_and_both_players_agree(studio):
    ball = "shape=sphere, radius=0.05"
    session = session_of(
        studio,
        FLOOR + SOLID + box("lava", "size=[1, 0.05, 4], position=[3, 0, 0]"),
        box("pane", "size=[0.01, 3, 3], position=[15, 0, 10]"),
        node("hero", "group") + logic("hero_c", "character", "node=hero, speed=6, acceleration=30000"),
        logic("hero_m", "machine", "node=hero", start="walk(self, 1, 0)", step="walk(self, 1, 0)"),
        trigger("zone", [1.55, 1, 0], "size=[1.2, 1, 1]") + tallies("slow", "hero", "zone"),
        trigger("film", [12, 1, 10], "size=[0.01, 2, 2]", pose=", yaw=30"),
        trigger("shot", [0, 1, 10], ball, "self.vx = 500") + tallies("fast", "shot", "film"),
        trigger("wide", [0, 2.06, 10], ball, "self.vx = 500") + tallies("miss", "wide", "film"),
        trigger("ghost", [0, 1, 10], ball) + logic("warp", "machine", step="ghost.x += 7"),
        trigger("blade", [0, 1, -10], "size=[4, 0.1, 0.1]") + logic("spin", "machine", step="blade.yaw += 4"),
        trigger("post", [0, 1, -8.5], "shape=capsule, radius=0.1, height=1") + tallies("swung", "post", "blade"),
        tallies("warped", "ghost", "film") + tallies("burnt", "hero", "lava") + tallies("glass", "pane", "shot"),
    )
    digests = []
    for _ in range(50):
        snapshot = after(session, 1)
        digests.append(session.digest())
    counts = {
        id: [snapshot[f"{id}_{name}"] for name in ("touching", "entered", "exited")]
        for id in ("slow", "fast", "miss", "warped", "swung", "burnt", "glass")
    }
    assert counts == {
        **{"slow": [20, 1, 1], "fast": [1, 1, 1], "miss": [0, 0, 0], "warped": [0, 0, 0]},
        **{"swung": [2, 1, 1], "burnt": [19, 1, 1], "glass": [1, 1, 1]},
    }
    packs = list(map(str, (studio.root / "out").rglob("*.pack")))
    (played,) = in_javascript("play", [{"packs": packs, "seed": 0, "presses": [], "steps": 50}])
    assert played["digests"] == digests


def test_a_flat_body_exits_too(studio):
    session = session_of(
        studio,
        box("cart") + box("zone", "position=[2, 0, 0]") + logic("flat", "body", "node=[cart, zone], kind=trigger"),
        logic("push", "machine", start="cart.vx = 6") + tallies("cart", "cart", "zone"),
    )
    assert [after(session, 20)["cart_exited"], after(session, 20)["cart_exited"]] == [0, 1]


def test_rays_and_balls_find_what_plain_geometry_does(studio):
    rng = np.random.default_rng(2)
    level = Level([terrain(-40, 40, -40, 40, rng.uniform(0, 4, (13, 13)))], seed=1)
    studio.write({"level.obj": level.obj()})
    numbers = ("ax", "ay", "az", "bx", "by", "bz", "ray", "ball", "ball_gap", "up")
    step = [
        "let a = Vec3(ax, ay, az); let b = Vec3(bx, by, bz); let hit = raycast(a, b)",
        "ray = hit.found ? hit.distance : -1; up = hit.normal.y; ball = spherecast(a, b, 0.5).distance",
        "ball_gap = nearest_solid(a + (b - a).normalized() * ball, 3).distance",
    ]
    eye = Puppet(
        studio, AGENT, WORLD, logic("look", "machine", step=step), *(logic(n, "var", "type=fixed") for n in numbers)
    )
    corners = level.solids.triangles.reshape(-1, 3)
    inner = corners[np.abs(level.local(corners)[:, ::2]).max(axis=1) < 35]
    hits = 0
    for number in range(60):
        start = level.placed(rng.uniform([-35, 5, -35], [35, 9, 35]))
        is_at_a_corner = number % 3 == 0  # Where six triangles meet, a ray is likeliest to slip through.
        end = level.placed(rng.uniform([-35, -2, -35], [35, 8, 35]))
        if is_at_a_corner:
            start, end = rng.choice(inner) + np.array([[1, 9, 2], [-1, -9, -2]])
        for name, value in zip(numbers, [*start, *end], strict=False):
            eye[name] = value
        eye.wait(1)
        share = 0.5 if is_at_a_corner else crossings(level.solids.triangles, start[None], end[None]).min()
        assert eye["ray"] == pytest.approx(share * math.dist(start, end) if share <= 1 else -1, abs=0.02)
        if share <= 1:
            hits += 1
            assert eye["up"] > 0.5 and eye["ball"] < eye["ray"] - 0.49
            assert eye["ball_gap"] == pytest.approx(0.5, abs=0.01)
    assert 25 < hits < 60


def test_a_solid_is_where_it_is_drawn_however_logic_turns_it(studio):
    pose = "self.roll = 20; self.pitch = -35; self.yaw = 50"
    session = session_of(
        studio,
        node("arm", "group", "position=[1, 2, 3], rotation=[0.6, 0, 0, 0.8], scale=2") + SOLID,
        box("slab", "parent=arm, position=[0.5, 0, 0], scale=[3, 1, 2]") + kept(reach="fixed"),
        logic("pose", "machine", "node=[arm, slab]", start=pose, step="self.scale_y = 1.5"),
        logic("look", "machine", step="reach = raycast(Vec3(2, 20, 3), Vec3(2, 0, 3)).distance"),
    )
    packs = list(map(str, (studio.root / "out").rglob("*.pack")))
    (played,) = in_javascript("play", [{"packs": packs, "seed": 0, "presses": [], "steps": 2}])
    world = np.reshape(played["worlds"][0], (3, 4))
    drawn = levels.box(-0.5, 0.5, 0, 1, -0.5, 0.5) @ world[:, :3].T + world[:, 3]
    share = crossings(drawn, np.array([[2, 20, 3.0]]), np.array([[2, 0, 3.0]])).min()
    assert after(session, 2)["reach"] == pytest.approx(20 * share, abs=0.003)


def test_pick_and_overlapping_find_triggers_that_no_solid_hides(studio):
    answers = {
        "pick(Vec3(0, 1, 0), Vec3(9, 1, 0), coin).actor == coin": True,
        "abs(pick(Vec3(0, 1, 0), Vec3(9, 1, 0), coin).distance - 2.5) < 0.01": True,
        "pick(Vec3(9, 1, 0), Vec3(0, 1, 0), coin).actor == wall": True,
        "raycast(Vec3(0, 1, 0), Vec3(4, 1, 0)).found": False,
        "overlapping(Vec3(2, 1, 0), 0.51, coin) == coin": True,
        "overlapping(Vec3(2, 1, 0), 0.49, coin) == coin": False,
    }
    session = session_of(
        studio,
        box("wall", "size=[1, 3, 3], position=[6, 0, 0]")
        + SOLID
        + trigger("coin", [3, 1, 0], "shape=sphere, radius=0.5"),
        kept(**{f"a{number}": "bool" for number in range(len(answers))}),
        logic("ask", "machine", start=[f"a{number} = {text}" for number, text in enumerate(answers)]),
    )
    assert [session.snapshot()[f"a{number}"] for number in range(len(answers))] == list(answers.values())
