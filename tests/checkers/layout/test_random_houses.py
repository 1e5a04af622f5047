"""Houses on a 10 cm grid, so that doors meet corners and gaps fit exactly."""

import random

import pytest
from pytest import approx

from support.layouts import checked, codes, door, floor, spot


def on_grid(rng, low, high):
    return round(rng.uniform(low, high), 1)


def span(rng, length):
    width = rng.choice([0.8, 0.9, 1, 1.8])
    start = rng.choice([0, length - width, on_grid(rng, 0, length - width)])
    return rng.sample([start, start + width], 2)


def furniture(rng, room, x0, z0, x1, z1):
    width, depth = rng.choice([0, 0.4, on_grid(rng, 0.1, 1.2)]), on_grid(rng, 0.1, 1)
    x = rng.choice([x0 + width / 2, on_grid(rng, x0, x1), on_grid(rng, x0, x1)])
    z = rng.choice([z0 + depth / 2, z1 - depth / 2, on_grid(rng, z0, z1)])
    slot = {"foot": [on_grid(rng, -0.5, 0.5), depth / 2 + on_grid(rng, 0.1, 0.6)], "tolerance": on_grid(rng, 0, 0.5)}
    return {
        "parent": room,
        "size": [width, rng.choice([1, 1, 0, 2]), depth],
        "position": [x, 0, z],
        "yaw": rng.choice([0, 0, 90, 180, rng.uniform(0, 360)]),
        "slots": rng.choice([{}, {"use": slot}]),
    }


def house(rng):
    x, z, wall = on_grid(rng, 3, 5), on_grid(rng, 3, 5), rng.choice([0, 0.1, 0.3])
    plans = {"hall": (0, 0, x, z), "den": (x + wall, 0, x + 3, z + 3), "nook": (0, z + wall, x, z + 3)}
    doors = {"front": door(*([at, 0] for at in span(rng, x)), swing="in")}
    doors["east"] = door(*([x, at] for at in span(rng, z)), clearance=0.5)
    doors["south"] = door(*([at, z] for at in span(rng, x)), swing="out")
    doors["west"] = door(*([x + wall, at] for at in span(rng, z + 3)), room="den")
    plans["loft"] = (0, 0, x + 2, z)
    heights = {"hall": 0, "den": rng.choice([0, 0, 0.15, 0.4]), "nook": 0, "loft": 3.1}
    lane = on_grid(rng, 0.5, z - 0.5)
    stairs = {"up": {"from": spot(1, lane), "to": spot(4.2, lane, "loft"), "width": 1}}
    points = {f"in_{name}": spot(x1 - 0.6, z1 - 0.6, name) for name, (_, _, x1, z1) in plans.items()}
    homes = rng.choices([*plans], k=rng.randint(0, 7))
    shear = [rng.choice([1, -1]), 0, 0, 0, 0, 1, 0, 0, rng.choice([0, 0, 0.3]), 0, 1, 0, 0, 0, 0, 1]
    return {
        "kind": "layout",
        "rules": rng.choice(["adult", "adult", "wheelchair"]),
        "groups": {"site": {}, "house": {"parent": "site", "matrix": shear}},
        "rooms": {name: floor(*plan, parent="house", position=[0, heights[name], 0]) for name, plan in plans.items()},
        "open": rng.sample([["hall", "den"], ["hall", "nook"], ["den", "nook"]], rng.randint(0, 2)),
        "doors": doors,
        "stairs": rng.choice([{}, {}, stairs]),
        "points": points,
        "placements": {f"thing{n}": furniture(rng, room, *plans[room]) for n, room in enumerate(homes)},
        "pathways": [{"from": rng.choice([*doors]), "to": name} for name in (*points, *doors)],
    }


# In 22 an object is flush with a partition, and in 40 a wheelchair passes the end of a wall.
@pytest.mark.parametrize("seed", [*range(10), 22, 40])
def test_moving_turning_and_mirroring_a_house_changes_no_verdict(seed):
    spec = house(rng := random.Random(seed))
    before = checked(spec)
    away = [rng.choice([0, 10_000]), 3.3, 5]
    spec["groups"]["site"] = {"yaw": rng.uniform(0, 360), "position": away, "scale": [rng.choice([1, -1]), 1, 1]}
    after = checked(spec)
    (one,), (other,) = before.results, after.results
    assert sorted(codes(after)) == sorted(codes(before))
    assert [slot.ok for slot in other.slots] == [slot.ok for slot in one.slots]
    assert [route.width for route in other.routes] == approx([route.width for route in one.routes], abs=1e-5)
