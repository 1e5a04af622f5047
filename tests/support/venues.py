"""Layouts of any size that pass, as the mappings that a file would hold."""

import copy
import math
import random

from .layouts import box, door, floor, spot


def theatre(seats):
    """Straight rows between two aisles, with a slot before each seat."""
    across = math.ceil(math.sqrt(2.5 * seats))
    slots = {"sit": {"foot": [0, -0.7], "tolerance": 0.1}}
    placements = {}
    for index in range(seats):
        row, column = divmod(index, across)
        x, z = 1.5 + 0.6 * column, 3 + 1.5 * row
        placements[f"p{index}"] = box(x, z, x + 0.5, z + 0.5, 0.9, slots=slots)
    return _hall(3 + 0.6 * across, 4 + 1.5 * math.ceil(seats / across), placements)


def restaurant(seats, seed=0):
    """Seats of any yaw, scattered about a grid, with a slot before each."""
    layout = warehouse(seats, seed, pitch=2.8)
    for seat in layout["placements"].values():
        seat["slots"] = {"sit": {"foot": [0, 0.85], "tolerance": 0.3}}
    return layout | {"pathways": []}


def warehouse(objects, seed=0, pitch=2.0):
    """Boxes of any yaw, scattered about a grid, with a pathway from corner to corner."""
    rng, side = random.Random(seed), math.ceil(math.sqrt(objects + 2))
    placements = {}
    for index, cell in enumerate(rng.sample(range(1, side * side - 1), objects)):
        x, z = ((step + 0.5) * pitch + rng.uniform(-0.3, 0.3) for step in divmod(cell, side))
        size = [rng.uniform(0.4, 1.1), 1, rng.uniform(0.4, 0.8)]
        placements[f"p{index}"] = {"parent": "hall", "size": size, "position": [x, 0, z], "yaw": rng.uniform(0, 360)}
    far = side * pitch
    points = {"a": spot(1, 1), "b": spot(far - 1, far - 1)}
    return _hall(far, far, placements) | {"points": points, "pathways": [{"from": "a", "to": "b"}]}


def hotel(rooms):
    """Rooms on both sides of a corridor, each with a bed and a desk that have slots."""
    layout = _hall(4 * math.ceil(rooms / 2), 2, {})
    layout["doors"]["front"] = door([0, 0.5], [0, 1.5])
    for index in range(rooms):
        x, is_north = 4 * (index // 2), index % 2
        name, pose = f"r{index}", {"position": [x + 4, 0, 0], "yaw": 180} if is_north else {"position": [x, 0, 2]}
        layout["rooms"][name] = floor(0, 0, 4, 5, **pose)
        layout["doors"][f"d{index}"] = door([0.5, 0], [1.5, 0], name)
        desk = {"use": {"foot": [0, -0.8], "tolerance": 0.1, "touch": [0, 0.8, 0], "reach": 1}}
        layout["placements"] |= {
            f"p{index}": box(2, 1, 4, 2.6, 0.5, parent=name, slots={"lie": {"foot": [0, 1.3], "tolerance": 0.1}}),
            f"desk{index}": box(0, 4.4, 1.2, 5, 0.75, parent=name, slots=desk),
        }
    return layout


def broken(layout):
    """With a crate inside its first object."""
    layout = copy.deepcopy(layout)
    first = layout["placements"]["p0"]
    x, y, z = first["position"]
    layout["placements"]["crate"] = {"parent": first["parent"], "size": [0.3, 0.3, 0.3], "position": [x, y, z]}
    return layout


def _hall(width, depth, placements):
    doors = {"front": door([0.3, 0], [1.3, 0])}
    return {"kind": "layout", "rooms": {"hall": floor(0, 0, width, depth)}, "doors": doors, "placements": placements}
