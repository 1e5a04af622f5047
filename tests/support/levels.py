"""Levels of boxes, ramps and stairs, turned and moved by a seed so that no grid lines up with them.

A part is an (n, 3, 3) array of triangles. Parts are built along x, and are 6 m wide in z unless told otherwise.
"""

import json
import math
import random
from pathlib import Path

import numpy as np

from magicengine.scene.level.solids import Solids
from magicengine.specs.layout_rules import Agent

AGENT = {"radius": 0.4, "height": 1.8, "step": 0.3, "slope": 45}
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
FACES = np.array([face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))])


def agent(**changes) -> Agent:
    """`AGENT`, with any of the fields of `Agent` changed."""
    given = AGENT | changes
    return Agent(**{"eye": 0.93 * given["height"], "footing": given["radius"]} | given)


def box(x0, x1, y0, y1, z0=-3, z1=3):
    return ramp(x0, x1, y0, y1, y1, z0, z1)


def ramp(x0, x1, bottom, y0, y1, z0=-3, z1=3):
    """A box whose top goes from `y0` at `x0` to `y1` at `x1`. Its faces look outward."""
    corners = [(x, y, z) for x, top in sorted([(x0, y0), (x1, y1)]) for y in (bottom, top) for z in (z0, z1)]
    return np.array(corners, float)[FACES]


def stairs(x0, y0, steps, rise=0.18, tread=0.28, z0=-3, z1=3):
    """The first riser is at `x0`. They climb along x, or with a negative tread, against it."""
    return np.concatenate(
        [box(x0 + n * tread, x0 + (n + 1) * tread, y0, y0 + (n + 1) * rise, z0, z1) for n in range(steps)]
    )


def tile(x0, x1, y0, y1, z0, z1, bevel):
    """A box whose top edges are cut off at 45°."""
    cap = box(x0, x1, y1 - bevel, y1, z0, z1)
    inward = np.sign([(x0 + x1) / 2, 0, (z0 + z1) / 2] - cap) * [bevel, 0, bevel]
    return np.concatenate([box(x0, x1, y0, y1 - bevel, z0, z1), cap + inward * (cap[..., 1:2] == y1)])


def walls(x0, x1, y0, y1, z0=-3, z1=3, thickness=0.2):
    """Four walls around that much room."""
    left, right = x0 - thickness, x1 + thickness
    ends = [box(left, x0, y0, y1, z0, z1), box(x1, right, y0, y1, z0, z1)]
    sides = [box(left, right, y0, y1, z0 - thickness, z0), box(left, right, y0, y1, z1, z1 + thickness)]
    return np.concatenate(ends + sides)


def turned(points, degrees):
    """About the vertical through the origin."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(points, float) @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


class Level:
    """`parts` maps names to parts. A list's are named `part0` and so on. With no seed, they stay where they are."""

    def __init__(self, parts, seed=None):
        self.parts = parts if isinstance(parts, dict) else {f"part{n}": part for n, part in enumerate(parts)}
        self.turn, self.shift = 0.0, np.zeros(3)
        if seed is not None:
            rng = random.Random(seed)
            self.turn, self.shift = rng.uniform(0, 360), np.array([rng.uniform(-50, 50) for _ in range(3)])

    def placed(self, points):
        """Where a point, or an array of them, is in the world."""
        return turned(points, self.turn) + self.shift

    def local(self, points):
        """The reverse of `placed`."""
        return turned(np.asarray(points) - self.shift, -self.turn)

    @property
    def solids(self) -> Solids:
        parts = list(self.parts.values())
        owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return Solids(self.placed(np.concatenate(parts)), owners, list(self.parts), owners)

    def obj(self) -> str:
        lines, first = [], 1
        for name, part in self.parts.items():
            vertices, corners = np.unique(self.placed(part).reshape(-1, 3), axis=0, return_inverse=True)
            lines += [f"o {name}", *(f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in vertices.tolist())]
            lines += [f"f {a} {b} {c}" for a, b, c in (corners.reshape(-1, 3) + first).tolist()]
            first += len(vertices)
        return "\n".join(lines) + "\n"

    def spec(self, points, agent=None, **keys) -> dict:
        """`agent` adds to `AGENT`. Unless `keys` has `pathways`, they lead from the first point to each other one."""
        first, *others = points
        return {
            "kind": "level",
            "geometry": ["level.obj"],
            "rules": {"agent": AGENT | (agent or {})},
            "points": {name: {"at": self.placed(at).tolist()} for name, at in points.items()},
            "pathways": [{"from": first, "to": other} for other in others],
            **keys,
        }

    def write(self, folder: Path, points, agent=None, **keys) -> Path:
        """Writes level.obj and level.yaml, and returns the second."""
        (folder / "level.obj").write_text(self.obj())
        (folder / "level.yaml").write_text(json.dumps(self.spec(points, agent, **keys), indent=1))
        return folder / "level.yaml"


def pillar(x, z, y0, y1, radius, sides=16):
    """It has no ends, as if they were hidden in a floor and a ceiling."""
    ring = np.array([turned((radius, y0, 0), 360 * n / sides) for n in range(sides)]) + np.array([x, 0, z])
    a, b, up = ring, np.roll(ring, -1, axis=0), np.array([0, y1 - y0, 0])
    return np.concatenate([np.stack([a, b, b + up], 1), np.stack([a, b + up, a + up], 1)])


def terrain(x0, x1, z0, z1, heights):
    """A sheet through a grid of heights, whose rows go along x."""
    x, z = np.meshgrid(np.linspace(x0, x1, len(heights)), np.linspace(z0, z1, len(heights[0])), indexing="ij")
    grid = np.dstack([x, heights, z])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.concatenate([np.stack([a, b, c], 2), np.stack([a, c, d], 2)]).reshape(-1, 3, 3)


LIMITS = ("gap", "step", "beam")


def course(kind, spare, depth=1):
    """The parts, start and end of a way across one of `LIMITS`, which `AGENT` passes with `spare` metres to spare."""
    top = AGENT["step"] - spare if kind == "step" else 0
    half = AGENT["radius"] + spare / 2
    obstacles = {
        "gap": [box(2.5, 3.5, 0, 3, -2, -half), box(2.5, 3.5, 0, 3, half, 2)],
        "step": [box(3, 6, 0, top, -2, 2)],
        "beam": [box(2.5, 3.5, AGENT["height"] + spare, 3, -2, 2)],
    }
    return [box(0, 6, -depth, 0, -2, 2), *obstacles[kind]], (1, 0, 0), (5, top, 0)
