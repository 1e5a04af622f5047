"""Seeded buildings of three storeys, in which it is known from the plan which rooms `AGENT` can walk between."""

import random
from itertools import product

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from .levels import Level, box, pillar, ramp, stairs, terrain, turned, walls

BAY, STOREY, STOREYS = 8, 3, 3
FOOT, HEAD = 1.5, 6.3  # Where each flight starts and ends, along x.
OPEN, NARROW, LOW = (1.2, 2.2), (0.6, 2.2), (1.2, 1.5)  # The width and height of a doorway.


class Building:
    """A grid of bays, of about 850 triangles each. A room is (column, row, storey).

    The ground is uneven, and rooms have pillars and crates. Some doorways are too narrow or too low. Some bays have
    stairs to the first floor, and some a ramp from there to the second.
    """

    def __init__(self, columns, rows, seed):
        self.rng = random.Random(seed)
        self.rooms = list(product(range(columns), range(rows), range(STOREYS)))
        self.joined = DisjointSet(self.rooms)
        parts = {"shell": walls(0, columns * BAY, -0.2, STOREYS * STOREY, 0, rows * BAY)}
        for room in self.rooms:
            for name, part in (self._floor(room) | self._partitions(room) | self._props()).items():
                parts["{}_{}_{}_{}".format(name, *room)] = part + self._corner(room)
        self.level = Level(parts, seed)

    def middle(self, room):
        """A standing place, before the level is turned."""
        return self._corner(room) + np.array([BAY / 2, 0, BAY / 2])

    def pairs(self, count):
        """Two rooms, and whether there is a walk between them."""
        chosen = [self.rng.sample(self.rooms, 2) for _ in range(count)]
        return [(start, end, self.joined.connected(start, end)) for start, end in chosen]

    def _corner(self, room):
        column, row, storey = room
        return np.array([column * BAY, storey * STOREY, row * BAY])

    def _floor(self, room):
        column, row, storey = room
        if storey == 0:
            heights = np.pad([[self.rng.uniform(0, 0.08) for _ in range(7)] for _ in range(7)], 1)
            return {"ground": terrain(0, BAY, 0, BAY, heights)}
        if self.rng.random() < 0.4:
            return {"floor": box(0, BAY, -0.2, 0, 0, BAY)}
        self.joined.merge(room, (column, row, storey - 1))
        if storey == 1:
            well, rest = (0, 1.8), (1.8, BAY)
            flight = {"stairs": stairs(FOOT, -STOREY, 16, STOREY / 16, (HEAD - FOOT) / 16, *well)}
        else:
            well, rest = (BAY - 1.8, BAY), (0, BAY - 1.8)
            flight = {"ramp": ramp(FOOT, HEAD, -STOREY - 0.1, -STOREY, 0, *well)}
        slabs = [box(0, BAY, -0.2, 0, *rest), box(0, FOOT, -0.2, 0, *well), box(HEAD, BAY, -0.2, 0, *well)]
        return {"floor": np.concatenate(slabs)} | flight

    def _partitions(self, room):
        column, row, storey = room
        parts = {}
        if column:
            parts["west"] = turned(self._partition(room, (column - 1, row, storey), BAY / 2), -90)
        if row:
            parts["north"] = self._partition(room, (column, row - 1, storey), (HEAD + BAY) / 2)
        return parts

    def _partition(self, room, neighbour, middle):
        width, height = doorway = self.rng.choice([OPEN, OPEN, NARROW, LOW])
        if doorway == OPEN:
            self.joined.merge(room, neighbour)
        left, right, top = middle - width / 2, middle + width / 2, STOREY - 0.2
        spans = [(0, left, 0, top), (right, BAY, 0, top), (left, right, height, top)]
        return np.concatenate([box(*span, -0.1, 0.1) for span in spans])

    def _props(self):
        """They keep clear of the middle of the room, and of the ways from there to doors and flights."""
        places = list(product((2.2, 3.1, 4.7, 5.6), (2.6, 5.4)))
        self.rng.shuffle(places)
        parts = {f"pillar{n}": pillar(x, z, 0, STOREY - 0.2, 0.25) for n, (x, z) in enumerate(places[:3])}
        for n, (x, z) in enumerate(places[3:]):
            half = self.rng.uniform(0.2, 0.35)
            crate = box(-half, half, 0, self.rng.uniform(0.5, 1.2), -half, half)
            parts[f"crate{n}"] = turned(crate, self.rng.uniform(0, 90)) + np.array([x, 0, z])
        return parts
