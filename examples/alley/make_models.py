"""Write the alley's models and images: python make_models.py [FOLDER]. Metres, Y up, origin under each model."""

import json
import struct
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product
from math import cos, dist, hypot, pi, sin, tau
from pathlib import Path
from typing import Any

Vec = Sequence[float]

# A region is (left, top, side) in the atlas. Its last quarter holds flat colours.
BRICK, COBBLE, WOOD = (0.004, 0.004, 0.492), (0.504, 0.004, 0.492), (0.004, 0.504, 0.492)
COLOURS = ("30343c", "8a8c90", "ffe2a0", "f2b824", "28385c", "dca47c", "c8382c", "141418", "1c2834")
IRON, STONE, GLOW, YELLOW, NAVY, SKIN, RED, BLACK, WATER = (
    (0.55 + i % 3 / 6, 0.55 + i // 3 / 6, 0.06) for i in range(len(COLOURS))
)
PBR = "pbrMetallicRoughness"
MATERIALS: dict[str, dict[str, Any]] = {
    "atlas": {PBR: {"baseColorTexture": {"index": 0}, "metallicFactor": 0, "roughnessFactor": 0.7}},
    "bulb": {PBR: {"metallicFactor": 0}, "emissiveFactor": [1, 0.75, 0.35]},
    "neon": {PBR: {"baseColorFactor": [0.3, 0, 0.2, 1], "metallicFactor": 0}, "emissiveFactor": [1, 0.05, 0.5]},
    "water": {
        PBR: {"baseColorFactor": [0.05, 0.09, 0.14, 0.6], "metallicFactor": 0, "roughnessFactor": 0.05},
        "normalTexture": {"index": 0},
        "alphaMode": "BLEND",
    },
}


def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def minus(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def unit(a: Vec) -> Vec:
    return [value / hypot(*a) for value in a]


class Mesh:
    """The triangles of one material."""

    def __init__(self, material: str = "atlas") -> None:
        self.material = material
        self.attributes: dict[str, list[Vec]] = {"POSITION": [], "NORMAL": [], "TEXCOORD_0": []}
        self.indices: list[Vec] = []

    def patch(self, rows: Sequence[Sequence[Vec]], region: Vec, span: Vec = (1, 1)) -> None:
        """Add a smooth grid of points, whose rows run left to right and bottom to top when seen from the front."""
        points = [tuple(round(value, 5) + 0.0 for value in point) for row in rows for point in row]
        width, first = len(rows[0]), len(self.attributes["POSITION"])
        around: dict[Vec, list[Vec]] = defaultdict(list)  # By position, so that seams and poles shade smoothly.
        for row, column in product(range(len(rows) - 1), range(width - 1)):
            i = row * width + column
            for corners in ((i, i + 1, i + width + 1), (i, i + width + 1, i + width)):
                a, b, c = (points[corner] for corner in corners)
                if len({a, b, c}) == 3:
                    self.indices += [(first + corner,) for corner in corners]
                    for point in (a, b, c):
                        around[point].append(cross(minus(b, a), minus(c, a)))
        for i, point in enumerate(points):
            u, v = i % width / (width - 1) * span[0], 1 - i // width / (len(rows) - 1) * span[1]
            self.attributes["POSITION"].append(point)
            self.attributes["NORMAL"].append(unit([sum(axis) for axis in zip(*around[point], strict=True)]))
            self.attributes["TEXCOORD_0"].append((region[0] + u * region[2], region[1] + v * region[2]))

    def box(self, base: Vec, size: Vec, region: Vec) -> None:
        """Add a box standing on `base`. A region covers a square metre, so narrow faces show only part of it."""
        x, y, z = (1, 0, 0), (0, 1, 0), (0, 0, 1)
        centre = (base[0], base[1] + size[1] / 2, base[2])
        for (right, up), side in product(((x, y), (z, y), (x, z)), (1, -1)):
            axes = list(zip(centre, size, right, up, cross(right, up), strict=True))
            rows = [
                [[c + s / 2 * (side * (n + i * r) + j * u) for c, s, r, u, n in axes] for i in (-1, 1)] for j in (-1, 1)
            ]
            self.patch(rows, region, (min(size[right.index(1)], 1), min(size[up.index(1)], 1)))

    def lathe(self, profile: Sequence[Vec], sides: int, region: Vec, at: Vec = (0, 0, 0), up: Vec = (0, 1, 0)) -> None:
        """Turn a profile of (radius, height) points into a smooth surface around the axis `up`."""
        right = unit(cross(up, (0, 0, 1) if abs(up[2]) < 0.9 else (1, 0, 0)))
        axes = list(zip(at, right, up, cross(right, up), strict=True))
        turns = [(sin(tau * i / sides), cos(tau * i / sides)) for i in range(sides + 1)]
        rows = [[[o + r * (s * x + c * z) + h * y for o, x, y, z in axes] for s, c in turns] for r, h in profile]
        self.patch(rows, region)

    def turned(self, profile: Sequence[Vec], sides: int, region: Vec) -> None:
        """Like `lathe`, with a sharp edge at each point of the profile."""
        for step in pairwise(profile):
            self.lathe(step, sides, region)

    def capsule(self, start: Vec, end: Vec, radius: float, sides: int, region: Vec) -> None:
        steps = sides // 4
        arc = [(radius * cos(pi / 2 * i / steps), radius * sin(pi / 2 * i / steps)) for i in range(steps + 1)]
        profile = [(r, -h) for r, h in reversed(arc)] + [(r, dist(start, end) + h) for r, h in arc]
        self.lathe(profile, sides, region, start, unit(minus(end, start)))


def wall() -> Iterator[Mesh]:
    yield (mesh := Mesh())
    for x, y in product((-0.5, 0.5), range(3)):
        mesh.box((x, y, 0), (1, 1, 0.25), BRICK)
    for x in (-0.75, -0.25, 0.25, 0.75):
        mesh.box((x, 0, 0), (0.49, 0.25, 0.32), STONE)
        mesh.box((x, 3, 0), (0.49, 0.1, 0.36), STONE)
    mesh.capsule((0.8, 0.3, 0.18), (0.8, 2.95, 0.18), 0.045, 8, IRON)


def ground() -> Iterator[Mesh]:
    yield (mesh := Mesh())
    for left, near in product(range(-2, 2), range(2, -2, -1)):
        rows = [[(left + i / 4, near - j / 4) for i in range(5)] for j in range(5)]
        mesh.patch([[(x, 0.005 + 0.005 * sin(pi * x) * cos(pi * z), z) for x, z in row] for row in rows], COBBLE)


def crate() -> Iterator[Mesh]:
    yield (mesh := Mesh())
    mesh.box((0, 0.03, 0), (0.74, 0.74, 0.74), WOOD)
    for side, other in product((-0.36, 0.36), repeat=2):
        mesh.box((side, 0.08, other), (0.08, 0.64, 0.08), WOOD)
        mesh.box((0, 0.36 + other, side), (0.64, 0.08, 0.08), WOOD)
        mesh.box((side, 0.36 + other, 0), (0.08, 0.08, 0.64), WOOD)
        for y in (0, 0.72):
            mesh.box((side, y, other), (0.09, 0.09, 0.09), IRON)


def barrel() -> Iterator[Mesh]:
    yield (mesh := Mesh())
    staves = [(0.26 + 0.07 * sin(pi * i / 8), 0.9 * i / 8) for i in range(9)]
    mesh.lathe(staves, 16, WOOD)
    mesh.turned([(0, 0), staves[0]], 16, WOOD)
    mesh.turned([staves[-1], (0.23, 0.9), (0.23, 0.86), (0, 0.86)], 16, WOOD)
    for r, y in staves[1::2]:
        mesh.lathe([(r - 0.01, y - 0.03), (r + 0.012, y), (r - 0.01, y + 0.03)], 16, IRON)


def lamp(baked: bool) -> Iterator[Mesh]:
    yield (post := Mesh())
    sides, head = (6, post) if baked else (24, Mesh("bulb"))
    collar = [] if baked else [(0.16, 0.12), (0.1, 0.2), (0.09, 0.8), (0.12, 0.84), (0.12, 0.88)]
    post.turned([(0, 0), (0.16, 0), *collar, (0.055, 0.95), (0.04, 2.8), (0.12, 2.9)], sides, IRON)
    post.turned([(0.2, 3.3), (0.28, 3.3), (0.05, 3.48), (0, 3.62)], sides, IRON)
    head.lathe([(0.12, 2.9), (0.2, 3.3)], sides, GLOW)
    if not baked:
        for x, z in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            post.capsule((0.12 * x, 2.9, 0.12 * z), (0.2 * x, 3.3, 0.2 * z), 0.012, 8, IRON)
        yield head


def sign() -> Iterator[Mesh]:
    yield (board := Mesh())
    yield (tubes := Mesh("neon"))
    board.box((0, 0, 0), (1.2, 0.6, 0.06), BLACK)
    # Each pair of digits is a point on a grid of 10 by 10 cm. The strokes spell BAR.
    for stroke in ("00 04 23 02 21 00", "30 44 50", "31 51", "60 64 83 62 80"):
        points = [(int(x) / 10 - 0.4, int(y) / 10 + 0.1, 0.05) for x, y in stroke.split()]
        for start, end in pairwise(points):
            tubes.capsule(start, end, 0.014, 8, GLOW)


def puddle(material: str, rings: int, sides: int) -> Iterator[Mesh]:
    yield (mesh := Mesh(material))
    turns = [tau * i / sides for i in range(sides + 1)]
    shore = [(r * sin(a), 0.7 * r * cos(a)) for a in turns for r in [0.8 + 0.1 * sin(3 * a) + 0.06 * cos(5 * a)]]
    scales = [1 - i / rings for i in range(rings + 1)]
    mesh.patch([[(x * s, 0.02 * (1 - s**16), z * s) for x, z in shore] for s in scales], WATER)
    if material == "water":
        mesh.attributes["TEXCOORD_0"] = [(x / 2 + 0.5, z / 2 + 0.5) for x, _, z in mesh.attributes["POSITION"]]
        mesh.attributes["TANGENT"] = [(*unit((y, -x, 0)), 1) for x, y, _ in mesh.attributes["NORMAL"]]


def courier() -> Iterator[Mesh]:
    yield (mesh := Mesh())
    mesh.lathe([(0, 0.75), (0.23, 0.75), (0.19, 1), (0.2, 1.3), (0.17, 1.42), (0.06, 1.48), (0, 1.48)], 24, YELLOW)
    mesh.capsule((0, 1.57, 0), (0, 1.61, 0), 0.11, 24, SKIN)
    mesh.lathe([(0, 1.64), (0.17, 1.64), (0.12, 1.67), (0.11, 1.73), (0.06, 1.76), (0, 1.77)], 24, RED)
    mesh.box((0, 0.98, -0.3), (0.4, 0.45, 0.26), RED)
    for side in (-1, 1):
        mesh.capsule((0.1 * side, 0.14, 0), (0.1 * side, 0.8, 0), 0.08, 16, NAVY)
        mesh.capsule((0.1 * side, 0.07, -0.02), (0.11 * side, 0.07, 0.12), 0.07, 16, BLACK)
        mesh.capsule((0.21 * side, 1.36, 0), (0.31 * side, 0.94, 0.04), 0.062, 16, YELLOW)
        mesh.capsule((0.32 * side, 0.88, 0.05), (0.325 * side, 0.84, 0.05), 0.045, 12, SKIN)
        mesh.capsule((0.04 * side, 1.59, 0.1), (0.04 * side, 1.605, 0.1), 0.012, 8, BLACK)


def noise(x: int, y: int) -> float:
    return (x * 7919 + y * 104729 + 13) ** 2 % 1009 / 1009


def atlas(x: int, y: int) -> Vec:
    if x >= 256 and y >= 256:
        return bytes.fromhex(COLOURS[(x - 256) * 3 // 256 + (y - 256) * 3 // 256 * 3])
    if y >= 256:
        colour, shade = (150, 104, 60), 0.35 if x % 32 < 2 else 0.7 + 0.2 * noise(x // 32, 0) + 0.15 * noise(x, y // 64)
    elif x < 256:
        row = y * 12 // 256
        x = (x + row % 2 * 32) % 256
        mortar = x % 64 < 3 or y * 12 % 256 < 36
        colour, shade = ((140, 134, 124), 1) if mortar else ((164, 74, 54), 0.7 + 0.3 * noise(x // 64, row))
    else:
        x = (x + y // 32 % 2 * 16) % 256
        edge = ((x % 32 - 15.5) / 15) ** 4 + ((y % 32 - 15.5) / 15) ** 4
        colour, shade = (128, 132, 144), 0.25 if edge > 1 else 0.75 + 0.25 * noise(x // 32, y // 32) - 0.3 * edge
    return [int(channel * shade) for channel in colour]


def ripples(x: int, y: int) -> Vec:
    dx, dy = min(((x - cx, cy - y) for cx, cy in ((84, 110), (150, 150), (176, 100))), key=lambda d: hypot(*d))
    slope = 0.5 * sin(hypot(dx, dy) * 0.8) * max(0, 1 - hypot(dx, dy) / 36) / max(1, hypot(dx, dy))
    return [round(127.5 + 127.5 * value) for value in unit((dx * slope, dy * slope, 1))]


def hud(x: int, y: int) -> Vec:
    if hypot(x - 48, y - 64) < 36:
        return (242, 184, 36, 255) if abs(x - 48) * 2 < y - 40 < 40 else (20, 24, 32, 220)
    for top, end, colour in ((40, 210, (200, 56, 44, 255)), (70, 170, (64, 190, 220, 255))):
        if 96 <= x < 244 and top <= y < top + 18:
            return colour if x < end else (20, 24, 32, 220)
    return 0, 0, 0, 0


def write_png(path: Path, width: int, height: int, pixel: Callable[[int, int], Vec]) -> None:
    rows = b"".join(b"\0" + bytes(int(c) for x in range(width) for c in pixel(x, y)) for y in range(height))
    header = struct.pack(">IIBBxxx", width, height, 8, 6 if len(pixel(0, 0)) == 4 else 2)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def write_gltf(path: Path, meshes: list[Mesh]) -> None:
    data, views, accessors, primitives = bytearray(), [], [], []

    def store(rows: list[Vec], is_index: bool = False) -> int:
        code, component, target, kind = ("I", 5125, 34963, "SCALAR") if is_index else ("f", 5126, 34962, "")
        layout = struct.Struct(f"<{len(rows[0])}{code}")
        packed = b"".join(layout.pack(*row) for row in rows)
        columns = list(zip(*layout.iter_unpack(packed), strict=True))  # Bounds must match the values as stored.
        shape = {"componentType": component, "count": len(rows), "type": kind or f"VEC{len(columns)}"}
        accessors.append({"bufferView": len(views), **shape, "min": [*map(min, columns)], "max": [*map(max, columns)]})
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(packed), "target": target})
        data.extend(packed)
        return len(accessors) - 1

    for index, mesh in enumerate(meshes):
        attributes = {name: store(rows) for name, rows in mesh.attributes.items()}
        primitives.append({"attributes": attributes, "indices": store(mesh.indices, is_index=True), "material": index})
    document = {
        "asset": {"version": "2.0", "generator": "MagicEngine alley example"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": path.stem, "mesh": 0}],
        "meshes": [{"name": path.stem, "primitives": primitives}],
        "materials": [{"name": mesh.material, **MATERIALS[mesh.material]} for mesh in meshes],
        "textures": [{"source": 0}],
        "images": [{"uri": "ripples.png" if meshes[0].material == "water" else "atlas.png"}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": f"{path.stem}.bin", "byteLength": len(data)}],
    }
    path.with_suffix(".bin").write_bytes(data)
    path.write_bytes(json.dumps(document).encode())


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "assets"
    folder.mkdir(parents=True, exist_ok=True)
    for image, width, height in ((atlas, 512, 512), (ripples, 256, 256), (hud, 256, 128)):
        write_png(folder / f"{image.__name__}.png", width, height, image)
    models = {build.__name__: build() for build in (wall, ground, crate, barrel, sign, courier)}
    models |= {"lamp": lamp(baked=False), "lamp_baked": lamp(baked=True)}
    models |= {"puddle_glassy": puddle("water", 16, 64), "puddle_opaque": puddle("atlas", 3, 24)}
    for name, meshes in models.items():
        write_gltf(folder / f"{name}.gltf", list(meshes))  # A mesh is whole only once its generator has ended.


if __name__ == "__main__":
    main()
