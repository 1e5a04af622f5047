"""A level that has a character is judged for what that character does, and a player's own controls bear it out."""

import json

import numpy as np
import pytest

from magicengine import api
from support import levels
from support.characters import Puppet, as_mir
from support.levels import Level
from support.logic import logic
from support.scenes import box, mesh, node

WALKER = {"radius": 0.4, "height": 1.8, "step": 0.3}
JUMPER = WALKER | {"jump": {"height": 1, "distance": 3}}
WORLD = mesh("world", "level.obj") + logic("solids", "collider")
BANK = levels.box(-4, 0, -1, 0, -2, 2)


def island(gap, top):
    """Too low to come back from."""
    return levels.box(gap, gap + 4, top - 1, top, -2, 2)


def tunnel(gap, headroom):
    return [BANK, island(gap, 0), levels.box(-4, gap + 4, 1.8 + headroom, 4, -3, 3)]


def check(studio, parts, agent, *nodes, attrs="", has_character=True, **keys):
    body = logic("hero_body", "character", f"node=hero, agent={as_mir(agent)}{attrs}") if has_character else ""
    points = {"start": {"at": [-3, 0, 0]}} | keys.pop("points", {})
    spec = {"kind": "level", "geometry": ["room.mir"], "rules": {"agent": agent}, "points": points, "entry": "start"}
    studio.write({"level.obj": Level(parts).obj(), "yard.yaml": json.dumps(spec | keys)})
    studio.scene(WORLD, node("hero", "group", "position=[-3, 0, 0]"), body, *nodes)
    return api.check("yard.yaml", cwd=studio.root).diagnostics


def codes(diagnostics):
    return [each.code for each in diagnostics]


def leap(hero, z, take_off, steps):
    """Runs along x, jumps from there if it can, and holds on. Gives the highest floor that it stood on past x = 1."""
    hero.put((-3, 0, z))
    for _ in range(90):
        if hero.walk(1, 0, 1)[0, 0] >= take_off - 4 / 60:
            break
    hero["hop"] = hero["is_grounded"]
    floors = [hero.at[1] for _ in range(steps) if hero.walk(1, 0, 1)[0, 0] > 1 and hero["is_grounded"]]
    return max(floors, default=None)


# The agent jumps 4.1 m to a floor 2 m down, between places that are 0.4 m from the edges.
@pytest.mark.parametrize("agent, near, far", [(JUMPER, 4.8, 5.1), (WALKER, 2.4, 2.7)])
def test_a_trap_that_only_the_character_gets_into_is_found(studio, agent, near, far):
    assert check(studio, [BANK, island(near, -2)], agent | {"drop": 2}, has_character=False) == ()
    (trap,) = check(studio, [BANK, island(near, -2)], agent)
    assert (trap.code, trap.data["character"]) == ("level/trap", "hero")
    assert trap.message.startswith("the character `hero` can get onto")
    assert check(studio, [BANK, island(far, -2)], agent) == ()

    aside = np.array([0, 0, 20])
    studio.write({"level.obj": Level([BANK, island(near, -2), BANK + aside, island(far, -2) + aside]).obj()})
    hero, take_offs = Puppet(studio, agent, WORLD), np.arange(0.15, 0.5, 0.05)
    assert -2 in {leap(hero, 0, x, 70) for x in take_offs}
    assert {leap(hero, 20, x, 70) for x in take_offs} == {None}


def test_a_fall_that_skips_a_key_is_a_trap(studio):
    parts = [BANK, levels.box(0, 2, -3, -2, 0, 2), levels.box(0, 9, -5, -4, -2, 2)]
    points = {"key": {"at": [1, -2, 1]}, "out": {"at": [8, -4, 0]}}
    keys = {"points": points, "exits": ["out"], "gates": {"door": {"node": "door", "needs": ["key"]}}}
    door, agent = box("door", "size=[0.2, 12, 30], position=[6, -5, 0]"), WALKER | {"drop": 2.2}
    assert check(studio, parts, agent, door, has_character=False, **keys) == ()
    (trap,) = check(studio, parts, agent, door, **keys)
    assert trap.code == "level/trap" and "the gate `door` stays shut if it comes without `key`" in trap.message


def test_a_walker_keeps_to_its_agent(studio):
    assert check(studio, [BANK, island(0, -2)], WALKER, logic("way", "walker", "node=hero")) == ()
    assert codes(check(studio, [BANK, island(0, -2)], WALKER)) == ["level/trap"]


def test_a_sealed_level_is_left_by_way_of_a_top_too_narrow_for_the_agent(studio):
    parts = [levels.box(-4, 4, -1, 0, -4, 4), levels.walls(-4, 4, 0, 1.7, -4, 4), levels.box(2.5, 2.7, 0, 0.9, 1, 1.2)]
    assert check(studio, parts, JUMPER, sealed=True, has_character=False) == ()
    assert set(codes(check(studio, parts, JUMPER, sealed=True))) == {"level/leak"}
    assert check(studio, parts[:2], JUMPER, sealed=True) == ()


def test_a_jump_round_the_end_of_a_wall_is_not_ruled_out(studio):
    def fenced(reach):
        return [BANK, levels.box(0, 0.2, -9, 5, -2 - reach, 2 + reach), island(0.2, -2)]

    (doubt,) = check(studio, fenced(0.6), JUMPER)
    assert doubt.code == "level/undecided" and "The doubt is a jump from [-0.4, 0, " in doubt.help
    assert check(studio, fenced(0.6), JUMPER, attrs=", air_control=0") == ()
    assert check(studio, fenced(3), JUMPER) == ()


def test_a_proved_jump_under_a_ceiling_is_one_that_walk_and_jump_make(studio):
    agent, cases = JUMPER | {"footing": 0.05}, [(2.85, 0.1), (2.85, 1.05), (2.0, 0.8), (0.9, 0.3)]
    parts = [part + np.array([0, 0, 10 * n]) for n, case in enumerate(cases) for part in tunnel(*case)]
    points = {f"{end}{n}": {"at": [x, 0, 10 * n]} for n in range(len(cases)) for end, x in (("a", -3), ("b", 3.5))}
    keys = {"points": points, "pathways": [{"from": f"a{n}", "to": f"b{n}"} for n in range(len(cases))]}
    assert codes(check(studio, parts, agent, has_character=False, **keys)) == []
    (fault,) = check(studio, parts, agent, **keys)
    assert (fault.code, fault.data["to"]) == ("level/unreachable", "b0")
    hero = Puppet(studio, agent, WORLD)
    assert [leap(hero, 10 * n, -0.05, 60) for n in range(len(cases))] == [None, 0, 0, 0]
