"""What a level is built of. Pieces add to `solid`, which the courier walks on, and to `trim`, which is only seen."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise, product

import numpy as np

from .solids import Model, Point, ball, between, box, drum, hull, pane, tile

Span = tuple[float, float]
SEA = -1.3
_BED, _RISER, _STOREY = -2.5, 0.25, 2.6
_WALLS = ("#f7e3bd", "#f2b48c", "#9fd0cf", "#f6d36f", "#eb9a8d", "#fbf2df", "#b5cf9a")
_SHUTTERS = ("#2f7f8f", "#3d66a8", "#4f8a52", "#b5483a")
_FLOWERS = ("#f0567a", "#ffd23f", "#fff6ee", "#b876d9")
_STONE, _WOOD, _TILES, _IRON = "#e4d3b4", "#b98550", "#cf6540", "#3b4252"


def _cuts(span: Span, size: float) -> list[Span]:
    return list(pairwise(np.linspace(*span, max(1, round((span[1] - span[0]) / size)) + 1)))


class Town:
    def __init__(self, is_dusk: bool = False) -> None:
        self.solid, self.trim, self._is_dusk = Model(), Model(), is_dusk
        self._chance = np.random.default_rng(7)

    @contextmanager
    def at(self, origin: Point, yaw: float = 0) -> Iterator[None]:
        with self.solid.at(origin, yaw), self.trim.at(origin, yaw):
            yield

    def _any(self, colours: tuple[str, ...]) -> str:
        return colours[self._chance.integers(len(colours))]

    def _pave(self, x: Span, z: Span, y: float, colour: str, size: Span, joint: float = 0.03) -> None:
        for (left, right), (back, front) in product(_cuts(x, size[0]), _cuts(z, size[1])):
            face = tile((left + joint, back + joint), (right - joint, front - joint), y + 0.015)
            self.trim.add(face, colour, vary=0.16)

    def ground(self, x: Span, z: Span, y: float, paving: str = _STONE) -> None:
        """Paved, on a wall that goes down into the sea."""
        self.solid.add(between((x[0], _BED, z[0]), (x[1], y, z[1])), "#c2a985", foot=0.4)
        self._pave(x, z, y, paving, (1.25, 1.25))
        for row, (low, high) in enumerate(_cuts((SEA, y), 0.6)):
            for left, right in _cuts(x, 1.3)[row % 3 :: 3]:
                self.trim.add(pane((left + right) / 2, low, right - left, high - low, z[1] + 0.02), "#c9b28e", vary=0.3)

    def lawn(self, x: Span, z: Span, y: float) -> None:
        self.trim.add(between((x[0], y, z[0]), (x[1], y + 0.04, z[1])), "#7fb854")
        for _ in range(round((x[1] - x[0]) * (z[1] - z[0]) * 0.8)):
            spot = self._chance.uniform(x[0] + 0.2, x[1] - 0.2), y + 0.1, self._chance.uniform(z[0] + 0.2, z[1] - 0.2)
            self.trim.add(ball(spot, 0.09, 6), self._any((*_FLOWERS, "#5d9a43", "#5d9a43")))

    def deck(self, x: Span, z: Span, y: float) -> None:
        """Planks on piles."""
        self.solid.add(between((x[0], y - 0.25, z[0]), (x[1], y, z[1])), "#6f4a2c")
        is_wide = x[1] - x[0] > z[1] - z[0]
        self._pave(x, z, y, "#cf9c62", (0.42, 99) if is_wide else (99, 0.42), 0.02)
        along = [np.linspace(low + 0.15, high - 0.15, 2 + int((high - low) / 3.5)) for low, high in (x, z)]
        for px, pz in product(*along):
            self.trim.add(drum((px, _BED, pz), 0.16, y - _BED - 0.02, sides=6), "#7d5634", foot=0.4)

    def stairs(self, foot: Point, yaw: float, width: float, run: float, rise: float) -> None:
        """They climb toward -Z from the middle of their `foot`, before they are turned."""
        count = round(rise / _RISER)
        with self.at(foot, yaw):
            for step in range(count):
                front, top = -run * step / count, rise * (step + 1) / count
                self.solid.add(between((-width / 2, -0.2, front - run / count), (width / 2, top, front)), "#b99f7a")
                self._pave((-width / 2, width / 2), (front - run / count, front), top, "#f1e4ca", (99, 99), 0.02)

    def wall(self, x: Span, z: Span, y: float, height: float = 0.7) -> None:
        self.solid.add(between((x[0], y, z[0]), (x[1], y + height, z[1])), "#f3e6cc", foot=0.65)
        cap = (x[0] - 0.05, y + height - 0.08, z[0] - 0.05), (x[1] + 0.05, y + height + 0.02, z[1] + 0.05)
        self.trim.add(between(*cap), _TILES)

    def hedge(self, x: Span, z: Span, y: float, height: float = 1.5) -> None:
        self.solid.add(between((x[0], y, z[0]), (x[1], y + height, z[1])), "#4f9146", foot=0.45)
        for (left, right), (back, front) in product(_cuts(x, 0.9), _cuts(z, 0.9)):
            centre = (left + right) / 2, y + height - 0.25, (back + front) / 2
            self.trim.add(ball(centre, (0.6, 0.42, 0.6), 12), "#66ab4e", vary=0.25)

    def house(self, x: Span, z: Span, y: float, height: float, *, is_flat: bool = False) -> None:
        """A flat roof can be walked on."""
        width, depth, shutters = x[1] - x[0], z[1] - z[0], self._any(_SHUTTERS)
        with self.at((sum(x) / 2, y, sum(z) / 2)):
            self.solid.add(box((0, 0, 0), (width, height, depth)), self._any(_WALLS), foot=0.62)
            for yaw, wide, out in ((0, width, depth), (90, depth, width), (180, width, depth), (270, depth, width)):
                with self.trim.at((0, 0, 0), yaw):
                    self._facade(wide, height, out / 2, shutters, has_door=yaw == 0)
            if is_flat:
                self.trim.add(box((0, height - 0.22, 0), (width + 0.16, 0.22, depth + 0.16)), "#fff4e0")
                self._pave((-width / 2, width / 2), (-depth / 2, depth / 2), height, "#d98c63", (1, 1))
            else:
                self._roof(width, depth, height)

    def _roof(self, width: float, depth: float, y: float) -> None:
        """It is too steep to stand on."""
        x, z = width / 2 + 0.25, depth / 2 + 0.3
        rows = [(z * (1 - share), y + z * 1.1 * share) for share in np.linspace(0, 1, 6)]
        self.solid.add(hull([(a, h, b * side) for a in (-x, x) for b, h in rows[::5] for side in (-1, 1)]), "#b9583a")
        for (low, bottom), (high, top) in pairwise(rows):
            edges = (low + 0.12, bottom), (high, top + 0.02)
            course = [(a, h, b * side) for a in (-x - 0.04, x + 0.04) for b, h in edges for side in (-1, 1)]
            self.trim.add(hull(course), _TILES, vary=0.2)
        self.trim.add(box((width * 0.25, y, -z * 0.4), (0.6, z * 1.1 + 0.5, 0.6)), "#eadcc2", foot=0.6)

    def _facade(self, width: float, height: float, z: float, shutters: str, has_door: bool) -> None:
        bays = [sum(bay) / 2 for bay in _cuts((-width / 2, width / 2), 2.1)]
        for storey, x in product(range(int(height / _STOREY + 0.1)), bays):
            y = storey * _STOREY
            if has_door and storey == 0 and x == bays[0]:
                self.trim.add(pane(x, 0, 1.2, 2.05, z + 0.02), "#fff4e0")
                self.trim.add(pane(x, 0, 0.95, 1.9, z + 0.04), shutters, foot=0.6)
                continue
            is_lit = self._is_dusk and self._chance.random() < 0.65
            self.trim.add(pane(x, y + 1, 1.3, 1.05, z + 0.02), shutters)
            self.trim.add(pane(x, y + 1, 0.66, 1.05, z + 0.04), "#ffd27a" if is_lit else "#44607a", glows=is_lit)
            if has_door:
                self.trim.add(box((x, y + 0.82, z + 0.08), (0.9, 0.18, 0.2)), "#fff4e0")
                self.trim.add(ball((x, y + 1.05, z + 0.12), (0.42, 0.13, 0.12), 10), self._any(_FLOWERS))

    def tree(self, x: float, y: float, z: float, leaves: str = "#69b04c") -> None:
        self.solid.add(drum((x, y, z), 0.22, 2.2, top=0.15, sides=6), "#8a5d3b", foot=0.6)
        for dx, dy, dz, radius in ((0, 3, 0, 1.15), (0.7, 2.5, 0.3, 0.8), (-0.65, 2.55, -0.2, 0.85)):
            self.trim.add(ball((x + dx, y + dy, z + dz), (radius, radius * 0.85, radius)), leaves, vary=0.2, foot=0.5)

    def lamp(self, x: float, y: float, z: float) -> None:
        self.trim.add(drum((x, y, z), 0.09, 2.3, top=0.04, sides=6), _IRON)
        self.trim.add(box((x, y + 2.3, z), (0.2, 0.34, 0.2), top=1.6), "#ffe9ad", glows=self._is_dusk)
        self.trim.add(box((x, y + 2.64, z), (0.42, 0.18, 0.42), top=0.1), _IRON)

    def bunting(self, start: Point, end: Point) -> None:
        shares = np.linspace(0, 1, round(float(np.linalg.norm(np.subtract(end, start))) / 0.55))[:, None]
        points = start + np.subtract(end, start) * shares - (0, 2, 0) * shares * (1 - shares)
        for a, b in pairwise(points):
            flag = np.array([a, (a + b) / 2 - (0, 0.42, 0), b])
            self.trim.add(np.array([flag, flag[::-1]]), self._any((*_FLOWERS, "#3d9be0")))

    def stall(self, x: float, y: float, z: float, stripe: str) -> None:
        with self.at((x, y, z)):
            self.solid.add(box((0, 0, 0), (2.6, 0.9, 1.2)), _WOOD, foot=0.6)
            for px, pz in product((-1.25, 1.25), (-0.55, 0.55)):
                self.trim.add(box((px, 0.9, pz), (0.08, 1.75, 0.08)), "#7d5634")
            for index, (left, right) in enumerate(_cuts((-1.5, 1.5), 0.43)):
                cloth = [(px, py, pz) for px in (left, right) for py, pz in ((2.55, -0.9), (3, 0), (2.55, 0.9))]
                self.trim.add(hull(cloth), "#fff6e8" if index % 2 else stripe)
            for px in (-0.85, 0, 0.85):
                fruit = self._any(("#f58a1f", "#dc3a2e", "#a5cf45", "#ffd23f"))
                for dx, dz in product((-0.16, 0.16), (0.05, 0.35)):
                    self.trim.add(ball((px + dx, 1.02, dz), 0.15, 9), fruit, vary=0.2)

    def fountain(self, x: float, y: float, z: float) -> None:
        self.solid.add(drum((x, y, z), 1.8, 0.55, sides=12), "#efe2c8", foot=0.6)
        self.solid.add(drum((x, y + 0.55, z), 0.3, 1.1), "#efe2c8", foot=0.7)
        self.trim.add(drum((x, y + 0.5, z), 1.55, 0.07, sides=12), "#56c2dd")
        self.trim.add(drum((x, y + 1.45, z), 0.3, 0.3, top=0.8), "#efe2c8")
        self.trim.add(drum((x, y + 1.72, z), 0.68, 0.05), "#56c2dd")

    def lighthouse(self, x: float, y: float, z: float) -> None:
        for band in range(5):
            radius, colour = 1.3 - 0.09 * band, "#dc4a3a" if band % 2 else "#fff6e8"
            self.solid.add(drum((x, y + 1.3 * band, z), radius, 1.3, top=radius - 0.09, sides=12), colour)
        self.trim.add(drum((x, y + 6.5, z), 1.2, 0.2, sides=12), _IRON)
        self.trim.add(drum((x, y + 6.7, z), 0.6, 0.9), "#ffe9ad", glows=True)
        self.trim.add(drum((x, y + 7.6, z), 0.9, 0.8, top=0), "#dc4a3a")

    def boat(self, x: float, z: float, yaw: float, colour: str) -> None:
        with self.trim.at((x, SEA - 0.2, z), yaw):
            rim = np.array([(-0.8, 0, -1.8), (0.8, 0, -1.8), (-0.95, 0, 0.6), (0.95, 0, 0.6), (0, 0, 2.3)])
            self.trim.add(hull([*(rim * 0.7), *(rim + np.array((0, 0.75, 0)))]), colour, foot=0.6)
            self.trim.add(hull([*(rim * 0.8 + (0, 0.6, 0)), *(rim * 0.8 + (0, 0.78, 0))]), "#d8ae78")
            self.trim.add(drum((0, 0.7, 0.4), 0.06, 3.4, sides=5), "#7d5634")
            self.trim.add(hull([(0, 1.3, 0.3), (0, 4, 0.3), (0, 1.3, -1.7), (0.25, 1.9, -0.3)]), "#fff6e8")

    def sea(self, colour: str) -> None:
        self.trim.add(tile((-300, -300), (300, 300), SEA), colour)
        for x, z, length in self._chance.uniform((-45, -45, 0.5), (45, 30, 2), (260, 3)):
            self.trim.add(tile((x, z), (x + length, z + 0.1), SEA + 0.03), "#bfe9f0", vary=0.5)
        for x, z, radius in ((-48, -62, 26), (-8, -78, 34), (38, -66, 24), (75, -40, 18), (-80, -25, 20)):
            self.trim.add(ball((x, SEA - 2, z), (radius, radius * 0.5, radius * 0.8), 70), "#74ad5c", foot=0.1)
