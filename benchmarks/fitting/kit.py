"""A seeded kit of 32 models, of the kinds that one game mixes. Colours are from 0 to 1."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw
from numpy.typing import ArrayLike

from .meshes import (
    Bone,
    Material,
    Mesh,
    Model,
    ball,
    box,
    cube_points,
    encoded,
    glb,
    joined,
    lathe,
    machined,
    square,
    surface,
    tube,
    unit,
)

TAU = 2 * np.pi
WOOD, BARK, LEAF, STONE, ROOF, PLASTER, IRON, RED = range(8)
SWATCHES = np.array(
    [
        (176, 120, 72),
        (104, 70, 48),
        (70, 150, 76),
        (138, 142, 150),
        (62, 96, 150),
        (232, 220, 196),
        (60, 62, 70),
        (206, 60, 52),
    ]
)
ATLAS = "atlas.png"
Field = Callable[[np.ndarray], np.ndarray]


def around(count: int) -> np.ndarray:
    return np.arange(count) * TAU / count


def mixed(first: ArrayLike, second: ArrayLike, amount: np.ndarray) -> np.ndarray:
    return np.add(first, np.subtract(second, first) * amount.clip(0, 1)[..., None])


def normal_map(height: np.ndarray, depth: float) -> np.ndarray:
    down, across = np.gradient(height * depth * len(height))
    return unit(np.dstack([-across, down, np.ones_like(height)])) / 2 + 0.5


def swatched(*parts: tuple[int, Mesh]) -> Model:
    """Flat-shaded. Each part takes a strip of the shared atlas, which is lighter towards its top."""
    meshes = []
    for swatch, mesh in parts:
        height = (mesh.points[:, 1] - mesh.points[:, 1].min()) / np.ptp(mesh.points[:, 1])
        meshes.append(mesh.having(TEXCOORD_0=np.column_stack([0 * height + (swatch + 0.5) / 8, 0.9 - 0.8 * height])))
    return Model([(joined(meshes).flat(), Material(image=ATLAS))])


def skinned(mesh: Mesh, bones: list[Bone], chain: list[int]) -> Mesh:
    """Shares each vertex between the two bones of the chain that are nearest in height."""
    heights = np.array([bones[bone].at[1] for bone in chain])
    order = np.argsort(heights)
    along = np.interp(mesh.points[:, 1], heights[order], np.arange(len(chain)))
    lower = np.minimum(along.astype(int), len(chain) - 2)
    weights = np.column_stack([1 - along + lower, along - lower, 0 * along, 0 * along]).round(3)
    joints = np.array(chain)[order][np.column_stack([lower, lower + 1, lower, lower])]
    return mesh.having(JOINTS_0=joints * (weights > 0), WEIGHTS_0=weights / weights.sum(1, keepdims=True))


class Kit:
    """`detail` scales the rows and columns of dense meshes, and the sides of images."""

    def __init__(self, seed: int, detail: float) -> None:
        self.rng, self.detail = np.random.default_rng(seed), detail

    def n(self, count: int) -> int:
        return max(4, round(count * self.detail))

    def noise(self, frequency: float, octaves: int = 4) -> Field:
        """A function of points in space, whose values are mostly between -1 and 1."""
        scales = np.repeat(2.0 ** np.arange(octaves), 5)
        waves = (unit(self.rng.normal(size=(len(scales), 3))) * (frequency * scales)[:, None]).astype(np.float32)
        phases = self.rng.uniform(0, TAU, len(scales)).astype(np.float32)
        return lambda points: np.sin(points.astype(np.float32) @ waves.T + phases) @ (0.3 / scales)

    def grain(self, side: int, cells: int = 8, persistence: float = 0.7) -> np.ndarray:
        """Noise at every scale from `cells` to single pixels, mostly between -1 and 1."""
        side = self.n(side)
        total, amount = np.zeros((side, side), np.float32), 0.35
        while cells <= side:
            layer = PIL.Image.fromarray(self.rng.standard_normal((cells, cells), np.float32))
            total += amount * np.asarray(layer.resize((side, side), PIL.Image.Resampling.BICUBIC))
            cells, amount = cells * 2, amount * persistence
        return total

    def texels(self, side: int) -> tuple[np.ndarray, ...]:
        return square(self.n(side) - 1, self.n(side) - 1)

    def lettering(self, side: int, lines: list[str]) -> np.ndarray:
        side = self.n(side)
        image = PIL.Image.new("L", (side, side))
        for row, line in enumerate(lines):
            place, size = (side / 2, side * (row + 1) / (len(lines) + 1)), min(1.5 / len(line), 0.8 / len(lines))
            PIL.ImageDraw.Draw(image).text(place, line, 255, anchor="mm", font_size=side * size)
        return np.asarray(image) / 255

    def lumpy(self, mesh: Mesh, depth: float, frequency: float = 3, octaves: int = 4) -> Mesh:
        offsets = depth * self.noise(frequency, octaves)(mesh.points)[:, None]
        return mesh.having(POSITION=mesh.points + mesh.attributes["NORMAL"] * offsets).smooth()

    def scan(self, shape: Field, cells: int, side: int, dark: ArrayLike, light: ArrayLike) -> Model:
        """Even triangles, and a photograph that is cut into 24 charts, as photogrammetry gives."""
        stains, grain = self.noise(3), self.grain(side, 32, 0.8)
        step, meshes = len(grain) // 5, []
        image = np.zeros((*grain.shape, 3))
        for chart, slot in enumerate(self.rng.permutation(25)[:24]):
            (face, quarter), corner = divmod(chart, 4), np.array(divmod(slot, 5)) * step
            left, bottom = divmod(quarter, 2)
            u, v = square(self.n(cells), self.n(cells))
            mesh = surface(shape(unit(cube_points(face, (left + u) / 2, (bottom + v) / 2))))
            uvs = (corner + step * (0.04 + 0.92 * mesh.attributes["TEXCOORD_0"])) / len(grain)
            meshes.append(mesh.having(TEXCOORD_0=uvs))
            u, v = (np.array(square(step - 1, step - 1)) - 0.04) / 0.92
            stain = stains(unit(cube_points(face, (left + u) / 2, (bottom + 1 - v) / 2)))
            image[corner[1] : corner[1] + step, corner[0] : corner[0] + step] = mixed(dark, light, stain + 0.5)
        return Model([(joined(meshes).smooth(), Material(image=image * (1 + 0.3 * grain[..., None])))])

    def scan_boulder(self) -> Model:
        bumps = self.noise(2, 6)
        return self.scan(lambda d: d * (1 + 0.22 * bumps(d))[..., None], 22, 1024, (0.3, 0.36, 0.22), (0.62, 0.6, 0.56))

    def scan_pumpkin(self) -> Model:
        bumps = self.noise(3, 5)

        def shape(d: np.ndarray) -> np.ndarray:
            ribs = np.abs(np.sin(6 * np.arctan2(d[..., 0], d[..., 2]))) * (1 - d[..., 1] ** 2)
            return d * (1 + 0.1 * ribs + 0.03 * bumps(d) - 0.3 * d[..., 1] ** 8)[..., None] * (1, 0.8, 1)

        return self.scan(shape, 18, 1024, (0.7, 0.32, 0.06), (0.92, 0.58, 0.16))

    def scan_block(self) -> Model:
        bumps = self.noise(4, 5)

        def shape(d: np.ndarray) -> np.ndarray:
            return d * ((d**8).sum(-1) ** -0.125 + 0.04 * bumps(d))[..., None] * (1, 0.45, 0.6)

        return self.scan(shape, 14, 512, (0.55, 0.45, 0.33), (0.8, 0.72, 0.58))

    def scan_ground(self) -> Model:
        u, v = square(self.n(80), self.n(80))
        ground = self.lumpy(surface(np.dstack([4 * u, 0 * u, -4 * v])), 0.25, 1.5, 6)
        image = mixed((0.25, 0.4, 0.15), (0.55, 0.45, 0.3), 0.5 + 1.5 * self.grain(1024))
        return Model([(ground, Material(image=image, normals=normal_map(self.grain(1024, 16, 0.55), 0.012)))])

    def sculpt_head(self) -> Model:
        head = ball(self.n(128)).untextured()
        features = [((0, -0.1, 1), 0.3, 0.16), ((0, -0.75, 0.65), 0.15, 0.3), ((0, -0.42, 0.9), -0.1, 0.12)]
        for x in (-1, 1):
            features += [
                ((0.35 * x, 0.2, 0.9), -0.16, 0.16),
                ((0.3 * x, 0.42, 0.85), 0.1, 0.15),
                ((x, 0, 0), 0.3, 0.15),
            ]
        swell = sum(
            high * np.exp(-((head.points - at) ** 2).sum(1, keepdims=True) / wide**2) for at, high, wide in features
        )
        head = head.having(POSITION=head.points * (1 + swell) * (0.8, 1, 0.9)).smooth()
        return Model([(self.lumpy(head, 0.008, 12, 3), Material((0.6, 0.5, 0.42), roughness=0.5))])

    def sculpt_knot(self) -> Model:
        t = np.linspace(0, TAU, self.n(220))
        path = np.column_stack(
            [(2 + np.cos(3 * t)) * np.cos(2 * t), (2 + np.cos(3 * t)) * np.sin(2 * t), np.sin(3 * t)]
        )
        knot = tube(path, self.rng.uniform(0.35, 0.45), self.n(20)).untextured()
        return Model([(knot, Material((0.8, 0.55, 0.2), roughness=0.3, metallic=1))])

    def sculpt_shell(self) -> Model:
        t = np.linspace(0, 1, self.n(200))
        size, angle = 0.04 * 25**t, 3.5 * TAU * t
        path = np.column_stack([size * np.sin(angle), -2 * size, size * np.cos(angle)])
        shell = tube(path, size * (0.8 + 0.04 * np.sin(self.rng.uniform(230, 260) * t)), self.n(24)).untextured()
        mouth = ball(self.n(24)).untextured().placed(path[-1], (0.2, 0.8, 0.8))
        return Model([(joined([shell, mouth]), Material((0.85, 0.7, 0.6), roughness=0.4))])

    def prop_oak(self) -> Model:
        places = self.rng.uniform((-0.9, 2, -0.9), (0.9, 3.2, 0.9), (6, 3))
        crowns = [(LEAF, self.lumpy(ball(10), 0.2).placed(at, 0.8)) for at in places]
        return swatched((BARK, lathe([(0, 0), (0.4, 0), (0.25, 0.4), (0.18, 1.4), (0.22, 2.4)], 7)), *crowns)

    def prop_pine(self) -> Model:
        tier = lathe([(0, 0.1), (1, 0), (0.95, 0.1), (0.45, 0.55), (0, 1.2)], 9)
        tiers = [(LEAF, tier.placed((0, 0.6 + 0.6 * n, 0), 1 - 0.18 * n, self.rng.uniform(0, TAU))) for n in range(4)]
        return swatched((BARK, lathe([(0, 0), (0.2, 0), (0.14, 0.9)], 6)), *tiers)

    def prop_barrel(self) -> Model:
        staves = [
            (0, 0),
            (0.4, 0),
            (0.48, 0.3),
            (0.5, 0.6),
            (0.48, 0.9),
            (0.4, 1.2),
            (0.35, 1.2),
            (0.35, 1.14),
            (0, 1.14),
        ]
        hoop = lathe([(0.44, 0), (0.5, 0), (0.5, 0.08), (0.44, 0.08)], 14)
        gap = self.rng.uniform(0.3, 0.38)
        return swatched((WOOD, lathe(staves, 14)), *((IRON, hoop.placed((0, 0.56 + y, 0))) for y in (-gap, gap)))

    def prop_house(self) -> Model:
        parts = [
            (PLASTER, box((1.5, 1, 1.1)).placed((0, 1, 0))),
            (WOOD, box((0.3, 0.6, 0.06), 0.03).placed((0, 0.6, 1.1))),
        ]
        parts.append((STONE, box((0.2, 0.6, 0.2), 0.04).placed((self.rng.uniform(0.5, 1), 2.7, 0.3))))
        for side in (-1, 1):
            for x in (-1, 1):
                parts.append((BARK, box((0.09, 1, 0.09), 0.02).placed((1.5 * x, 1, 1.1 * side))))
                parts.append((IRON, box((0.25, 0.25, 0.04)).placed((0.9 * x, 1.2, 1.1 * side))))
            for row in range(4):
                slats = box((1.75, 0.04, 0.24))
                parts.append((ROOF, slats.placed((0, 2.8 - 0.25 * row, side * (0.16 + 0.34 * row)), pitch=0.55 * side)))
        return swatched(*parts)

    def prop_cart(self) -> Model:
        rim = lathe([(0.36, -0.04), (0.45, -0.04), (0.45, 0.04), (0.36, 0.04), (0.36, -0.04)], 12)
        wheel = joined([rim, *(box((0.38, 0.02, 0.025)).placed(yaw=angle / 2) for angle in around(3))])
        parts = [(RED, box((0.9, 0.22, 0.45), 0.04).placed((0, 0.8, 0)))]
        for z in (-1, 1):
            parts += [(BARK, wheel.placed((x, 0.45, 0.55 * z), pitch=TAU / 4)) for x in (-0.55, 0.55)]
            parts.append((WOOD, box((0.6, 0.03, 0.03)).placed((1.4, 0.7, 0.3 * z))))
        sacks = [(PLASTER, self.lumpy(ball(8), 0.15).placed((x, 1.1, 0), 0.3)) for x in (-0.5, 0, 0.5)]
        return swatched(*parts, *sacks)

    def prop_well(self) -> Model:
        stone = box((0.22, 0.12, 0.12), 0.03)
        angles = [(row, angle + 0.3 * row + self.rng.normal(0, 0.02)) for row in range(2) for angle in around(9)]
        stones = [(STONE, stone.placed((0.7 * np.sin(a), 0.25 * row, 0.7 * np.cos(a)), yaw=a)) for row, a in angles]
        posts = [(WOOD, box((0.05, 0.7, 0.05)).placed((x, 1, 0))) for x in (-0.7, 0.7)]
        return swatched(*stones, *posts, (RED, lathe([(0, 1.65), (1.1, 1.6), (1.1, 1.68), (0, 2.2)], 8)))

    def prop_rocks(self) -> Model:
        sizes = {(0, 0, 0): 1, (1.1, -0.3, 0.4): 0.55, (-0.6, -0.4, 0.9): 0.4}
        return swatched(*((STONE, self.lumpy(ball(10), 0.25, 2).placed(at, size)) for at, size in sizes.items()))

    def prop_fence(self) -> Model:
        picket = lathe([(0, 0), (0.1, 0), (0.1, 0.9), (0, 1.05)], 4)
        pickets = [(PLASTER, picket.placed((0.3 * n, self.rng.normal(0, 0.03), 0), (1, 1, 0.4))) for n in range(7)]
        return swatched(*pickets, *((WOOD, box((1.05, 0.04, 0.02)).placed((0.9, y, -0.05))) for y in (0.25, 0.7)))

    def steel(self, color: tuple[float, ...], side: int) -> Material:
        wear = np.dstack([np.ones((self.n(side),) * 2), 0.45 + 0.25 * self.grain(side), np.ones((self.n(side),) * 2)])
        return Material(color, wear=wear, roughness=1, metallic=0.8)

    def bolts(self, count: int, radius: float, height: float) -> list[Mesh]:
        bolt = lathe([(0.07, 0), (0.07, 0.05), (0.055, 0.065), (0, 0.065)], 6).flat()
        return [bolt.placed((radius * np.sin(angle), height, radius * np.cos(angle))) for angle in around(count)]

    def part_gear(self) -> Model:
        teeth = int(self.rng.integers(22, 30))
        folds = 1 + np.outer([0, 1, 1, 1, 1, 0], np.resize([0, 0, 0.12, 0.12], 4 * teeth + 1))
        ring = lathe([(0.8, 0), (0.98, 0), (1, 0.02), (1, 0.23), (0.98, 0.25), (0.8, 0.25)], 4 * teeth, folds).flat()
        hub = [(0.83, 0.25), (0.75, 0.17), (0.3, 0.17), (0.3, 0.35), (0.15, 0.35), (0.15, 0), (0.83, 0)]
        mesh = joined([ring, machined(hub, self.n(48)), *self.bolts(6, 0.52, 0.17)]).untextured()
        return Model([(mesh, Material((0.6, 0.6, 0.65), roughness=0.4, metallic=0.8))])

    def part_valve(self) -> Model:
        flange = machined([(0.3, 0), (0.6, 0), (0.6, 0.1), (0.36, 0.1), (0.3, 0.18), (0.3, 0.9)], self.n(40))
        end = joined([flange, *self.bolts(8, 0.48, 0.1)])
        body = [end.placed((0, 0, -1.2 * z), pitch=z * TAU / 4) for z in (-1, 1)]
        body += [ball(self.n(40)).placed(scale=0.55), machined([(0.2, 0.4), (0.2, 0.8), (0.05, 0.8), (0.05, 1.2)], 16)]
        t = np.linspace(0, TAU, self.n(40))
        wheel = [tube(np.column_stack([0.5 * np.sin(t), 1.2 + 0 * t, 0.5 * np.cos(t)]), 0.05, 10)]
        wheel += [box((0.5, 0.02, 0.03)).placed((0, 1.2, 0), yaw=angle / 2) for angle in around(3)]
        red = Material((0.7, 0.05, 0.03), roughness=0.4)
        return Model([(joined(body), self.steel((0.3, 0.45, 0.55), 512)), (joined(wheel).untextured(), red)])

    def part_wheel(self) -> Model:
        t = np.linspace(0, TAU, self.n(72))
        tyre = tube(np.column_stack([np.sin(t), 0 * t, np.cos(t)]), 0.07, self.n(12)).untextured()
        rim = machined([(0.9, -0.03), (0.95, -0.04), (0.95, 0.04), (0.9, 0.03), (0.9, -0.03)], self.n(64))
        hub = machined([(0, -0.12), (0.1, -0.1), (0.05, 0), (0.1, 0.1), (0, 0.12)], 20)
        spoke = lathe([(0.008, 0.05), (0.008, 0.92)], 6)
        spokes = [spoke.placed(yaw=angle, pitch=TAU / 4) for angle in around(int(self.rng.integers(24, 33)))]
        chrome = Material((0.8, 0.8, 0.8), roughness=0.3, metallic=0.8)
        return Model([(tyre, Material((0.04, 0.04, 0.04))), (joined([rim, hub, *spokes]).untextured(), chrome)])

    def part_crate(self) -> Model:
        u, v = self.texels(1024)
        panels = (np.minimum(np.abs(np.sin(3 * np.pi * u)), np.abs(np.sin(2 * np.pi * v))) * 12).clip(0, 1)
        paint = mixed((0.25, 0.33, 0.22), (0.9, 0.8, 0.3), self.lettering(1024, ["CARGO 07", "THIS SIDE UP"]))
        paint *= (0.6 + 0.4 * panels + 0.15 * self.grain(1024))[..., None]
        guards = [box((0.16,) * 3, 0.05).placed(np.array(corner) * 1.8 - 0.9) for corner in np.ndindex(2, 2, 2)]
        skin = Material(image=paint, normals=normal_map(panels, 0.01), roughness=0.5)
        return Model([(box((1, 1, 1)), skin), (joined(guards), self.steel((0.4, 0.4, 0.4), 256))])

    def part_tank(self) -> Model:
        angle = np.linspace(0, np.pi, self.n(24))
        tank = lathe(np.column_stack([0.6 * np.sin(angle), -0.4 * np.cos(angle) - np.sign(np.cos(angle))]), self.n(48))
        paint = mixed((0.8, 0.8, 0.76), (0.84, 0.83, 0.8), self.grain(1024, 2, 0.3) + 0.5)
        cap = joined([machined([(0.35, 1.3), (0.35, 1.45), (0, 1.45)], 24), *self.bolts(6, 0.25, 1.45)]).untextured()
        return Model([(tank, Material(image=paint, roughness=0.35)), (cap, Material((0.2, 0.2, 0.22), metallic=0.8))])

    def leaves(self, side: int, count: int, length: float, width: float) -> Material:
        """A sprig of so many leaves, with their colour bled into what is clear."""
        u, v = self.texels(side)
        cover = np.abs(u - 0.5) < 0.008
        for n in range(count):
            along, across = np.abs(u - 0.5) / length, v - (n + 1.2) / (count + 1) + 0.4 * np.abs(u - 0.5)
            cover |= np.abs(across) < width * np.sin(np.pi * np.minimum(along * (1.6 - 0.6 * n / count), 1))
        green = mixed((0.1, 0.3, 0.08), (0.45, 0.65, 0.2), 0.5 + self.grain(side))
        return Material(image=np.dstack([green, cover]), is_cutout=True)

    def cards(self, count: int, rows: int, bend: float, spread: ArrayLike, at: ArrayLike = 0) -> Mesh:
        u, v = square(min(rows, 2), rows)
        card = surface(np.dstack([0.7 * (u - 0.5), v, bend * (v**2 + (u - 0.5) ** 2)]))
        places = at + self.rng.normal(size=(count, 3)) * spread
        return joined(
            [card.placed(place, yaw=self.rng.uniform(0, TAU), pitch=self.rng.uniform(0, 1.2)) for place in places]
        )

    def foliage_bush(self) -> Model:
        return Model([(self.cards(self.n(160), 1, 0, (0.4, 0.2, 0.4)), self.leaves(512, 4, 0.48, 0.07))])

    def foliage_fern(self) -> Model:
        return Model([(self.cards(18, self.n(10), 0.5, 0.02), self.leaves(512, 14, 0.48, 0.022))])

    def foliage_tree(self) -> Model:
        t = np.linspace(0, 1, self.n(12))[:, None]
        tips = self.rng.uniform((-1.3, 2.6, -1.3), (1.3, 4, 1.3), (7, 3))
        wood = joined([tube(tip * np.hstack([t**3, t, t**3]), 0.2 - 0.18 * t, self.n(10)) for tip in tips])
        crown = joined([self.cards(self.n(30), 2, 0.2, 0.3, tip) for tip in tips])
        ridges = self.grain(512, 16)
        bark = Material(
            image=mixed((0.2, 0.14, 0.1), (0.45, 0.36, 0.26), ridges + 0.5), normals=normal_map(ridges, 0.01)
        )
        return Model([(wood, bark), (crown, self.leaves(512, 5, 0.46, 0.06))])

    def painted_sign(self) -> Model:
        ink = self.lettering(64, ["INN", f"{self.rng.integers(10, 99)} m"])[::-1]
        u, v = self.texels(64)
        colors = mixed((0.05, 0.12, 0.3), (0.9, 0.75, 0.3), ink).reshape(-1, 3)
        face = surface(np.dstack([u - 0.5, v + 0.6, 0 * u + 0.04])).having(COLOR_0=colors)
        wood = joined([box((0.55, 0.55, 0.03)).placed((0, 1.1, 0)), box((0.04, 0.3, 0.03)).placed((0, 0.3, 0))])
        return Model([(joined([face, wood.having(COLOR_0=(0.3, 0.16, 0.07))]).untextured(), Material())])

    def painted_toadstool(self) -> Model:
        cap = ball(self.n(72))
        spots = unit(self.rng.normal(size=(40, 3)))
        colors = mixed((0.6, 0.03, 0.02), (0.9, 0.85, 0.75), ((cap.points @ spots.T).max(1) - 0.982) * 200)
        stalk = (
            self.lumpy(ball(self.n(24)), 0.05).placed((0, 0.5, 0), (0.25, 0.7, 0.25)).having(COLOR_0=(0.8, 0.7, 0.55))
        )
        return Model(
            [(joined([cap.having(COLOR_0=colors).placed((0, 1.2, 0), (1, 0.45, 1)), stalk]).untextured(), Material())]
        )

    def painted_island(self) -> Model:
        u, v = square(self.n(56), self.n(56))
        hill = np.exp(-14 * ((u - 0.5) ** 2 + (v - 0.5) ** 2))
        island = self.lumpy(surface(np.dstack([4 * u, 1.2 * hill, -4 * v])), 0.15, 2).untextured()
        stops = np.array([(0.03, 0.2, 0.45), (0.75, 0.65, 0.4), (0.1, 0.35, 0.06), (0.3, 0.27, 0.25), (0.9, 0.9, 0.9)])
        colors = np.column_stack([np.interp(island.points[:, 1], (0.1, 0.16, 0.3, 0.8, 1), each) for each in stops.T])
        return Model([(island.having(COLOR_0=colors), Material())])

    def skinned_walker(self) -> Model:
        bones = [Bone(None, (0, 0.95, 0), 0.05), Bone(0, (0, 1.35, 0), 0.15), Bone(1, (0, 1.6, 0), 0.2)]
        torso = ball(self.n(36)).placed((0, 1.2, 0), (0.22, 0.36, 0.15))
        parts = [skinned(each, bones, [0, 1, 2]) for each in (torso, ball(self.n(32)).placed((0, 1.68, 0), 0.14))]
        t = np.linspace(0, 1, self.n(28))
        for x, top, length, radius, parent in ((0.1, 0.98, 0.98, 0.085, 0), (-0.26, 1.48, 0.68, 0.055, 1)):
            for side in (-1, 1):
                first = len(bones)
                for joint in range(3):
                    at = (x * side, top - length * joint / 2.2, 0)
                    bones.append(Bone(first + joint - 1 if joint else parent, at, np.sign(x) * side * 0.6))
                girth = radius * np.sin(np.pi * t).clip(0) ** 0.3 * (0.75 + 0.3 * t + 0.1 * np.sin(12 * t))
                limb = lathe(np.column_stack([girth, top - length * (1 - t)]), self.n(16)).placed((x * side, 0, 0))
                parts.append(skinned(limb, bones, [first, first + 1, first + 2]))
        strips = [
            p.having(TEXCOORD_0=(p.attributes["TEXCOORD_0"] * (0.9, 1) + (n + 0.05, 0)) / (6, 1))
            for n, p in enumerate(parts)
        ]
        u, v = self.texels(1024)
        cloth = mixed((0.15, 0.25, 0.5), (0.8, 0.3, 0.2), 4 * np.sin(40 * v) * np.sin(150 * u))
        image = np.where(
            ((u > 1 / 6) & (u < 2 / 6))[..., None], mixed((0.25, 0.15, 0.1), (0.9, 0.7, 0.55), 30 * v - 11), cloth
        )
        return Model([(joined(strips), Material(image=image * (1 + 0.1 * self.grain(1024, 64)[..., None])))], bones)

    def skinned_tentacle(self) -> Model:
        bones = [Bone(n - 1 if n else None, (0, 0.4 * n, 0), 0.45) for n in range(6)]
        t = np.linspace(0, 1, self.n(60))
        arm = lathe([(0, 0), *np.column_stack([0.25 * (1 - t), 2.4 * t])], self.n(24))
        skin = mixed((0.4, 0.1, 0.4), (0.9, 0.6, 0.6), 0.4 + self.grain(256))
        return Model([(skinned(arm, bones, list(range(6))), Material(image=skin, roughness=0.35))], bones)

    def textured_vase(self) -> Model:
        t = np.linspace(0, 1, self.n(48))
        vase = lathe([(0, 0), *np.column_stack([0.32 + 0.2 * np.sin(6.5 * t), 1.4 * t]), (0, 1.3)], self.n(56))
        u, v = self.texels(1024)
        pattern = np.sin(12 * TAU * u + 3 * np.sin(50 * v)) * np.sin(70 * v) + 0.5 * self.grain(1024, 32)
        return Model(
            [(vase, Material(image=mixed((0.92, 0.92, 0.88), (0.1, 0.18, 0.55), 6 * pattern), roughness=0.25))]
        )

    def textured_wall(self) -> Model:
        u, v = self.texels(1024)
        across = np.abs(np.sin(np.pi * (8 * u + np.floor(20 * v) / 2)))
        bricks = (np.minimum(12 * across, 5 * np.abs(np.sin(20 * np.pi * v))) - 0.5).clip(0, 1)
        grain = self.grain(1024, 16, 0.8)
        image = mixed((0.7, 0.68, 0.62), (0.6, 0.27, 0.18), bricks) * (1 + 0.3 * grain[..., None])
        return Model([(box((1.5, 1.2, 0.15)), Material(image=image, normals=normal_map(bricks + 0.15 * grain, 0.004)))])

    def textured_banner(self) -> Model:
        u, v = square(self.n(40), self.n(40))
        cloth = surface(np.dstack([u, 1.4 * v, 0.06 * (1.1 - v) * np.sin(self.rng.uniform(14, 20) * u + 3 * v)]))
        ink = self.lettering(
            512, ["MARKET", "Fish, bread and lamp oil", "Every day from dawn", "No carts past the gate"]
        )
        image = np.dstack([mixed((0.55, 0.1, 0.12), (0.95, 0.9, 0.7), ink), np.ones_like(ink)])
        return Model([(cloth, Material(image=image, is_cutout=True))])

    def textured_cushion(self) -> Model:
        cushion = self.lumpy(ball(self.n(48)), 0.04)
        cushion = cushion.having(
            POSITION=np.sign(cushion.points) * np.abs(cushion.points) ** (0.5, 1, 0.5) * (1, 0.3, 1)
        )
        plain = np.broadcast_to(self.rng.uniform(0.2, 0.7, 3), (self.n(512), self.n(512), 3))
        u, v = self.texels(512)
        return Model(
            [(cushion.smooth(), Material(image=plain, normals=normal_map(np.sin(200 * u) * np.sin(200 * v), 0.002)))]
        )

    def atlas(self) -> np.ndarray:
        u, v = self.texels(1024)
        return SWATCHES[(8 * u).astype(int).clip(0, 7)] / 255 * (1.1 - 0.45 * v[..., None]) * self.rng.uniform(0.9, 1)


KINDS = ("scan", "sculpt", "prop", "part", "foliage", "painted", "skinned", "textured")
MODELS = [name for name in vars(Kit) if name.startswith(tuple(f"{kind}_" for kind in KINDS))]


def write_kit(folder: Path, seed: int = 0, detail: float = 1) -> None:
    kit = Kit(seed, detail)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ATLAS).write_bytes(encoded(kit.atlas()))
    for name in MODELS:
        (folder / f"{name}.glb").write_bytes(glb(name, getattr(kit, name)()))
