"""A GridMap's cells, and the mesh library that they are taken from."""

import re
from collections import defaultdict
from functools import partial

from ...geometry.transforms import Box, Matrix, compose, make_box, multiply, transform
from ..model import Collider, Draw, Repeated
from .fields import Fields, Resource
from .meshes import instances

Cells = dict[tuple[int, ...], int]  # How each is turned, by its position.

# A cell's orientation is one of six tilts, and then some quarter turns about Z. These are quaternions.
_TILTS = ((0, 0, 0, 1), (1, 0, 0, 1), (1, 0, 0, 0), (-1, 0, 0, 1), (0, 1, 0, 1), (1, 0, 1, 0))
_QUARTERS = ((0, 0, 0, 1), (0, 0, 1, 1), (0, 0, 1, 0), (0, 0, -1, 1))


def library_items(library: Fields) -> dict[int, Resource]:
    items = {}
    for key in library.values:
        if (item := re.fullmatch(r"item/([0-9]{1,9})/mesh", key)) and (mesh := library.resource(key)):
            library.matrix(f"{key}_transform")  # A fault in it is told now, at this file.
            items[int(item[1])] = mesh
    return items


def grid_map(node: Fields) -> tuple[list[Draw], list[Repeated]]:
    """What it draws, and its collider. The cells of one item within one octant are drawn together."""
    if (library := node.resource("mesh_library")) is None:
        return [], []
    octant, draws, solids = node.count("cell_octant_size", 8, least=1), [], []
    for item, cells in _cells(node).items():
        if item in library.items and (draw := library.items[item].draw):
            matrix, box = library.fields.matrix(f"item/{item}/mesh_transform"), draw.mesh.bounds
            octants = len({(x // octant, y // octant, z // octant) for x, y, z in cells})
            copies = instances(len(cells), partial(_matrices, node, cells, matrix), octants)
            draws.append(Draw(draw.mesh, instances=copies, bounds=box and _box(node, transform(box, matrix), cells)))
        for collider, matrix in _shapes(library.fields, item):
            copies = instances(len(cells), partial(_matrices, node, cells, matrix))
            solids.append(Repeated(collider, copies))
    return draws, solids


def _cells(node: Fields) -> dict[int, Cells]:
    """By item."""
    numbers = list(map(int, node.table("data").numbers("cells")))
    if len(numbers) % 3:
        raise node.expected("data", "three numbers for each cell")
    cells: dict[int, Cells] = defaultdict(dict)
    for xy, z, cell in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=True):
        cells[cell & 0xFFFF][_short(xy), _short(xy >> 16), _short(z)] = cell >> 16 & 31
    return cells


def _short(bits: int) -> int:
    return (bits + 0x8000 & 0xFFFF) - 0x8000


def _shapes(library: Fields, item: int) -> list[tuple[Collider, Matrix]]:
    """They are listed as a shape, its transform, the next shape, and so on."""
    listed, shapes = library.values.get(f"item/{item}/shapes"), []
    if isinstance(listed, list):
        for at in range(0, len(listed), 2):
            pair = Fields(dict(zip(("shape", "transform"), listed[at : at + 2], strict=False)), library.line)
            if (shape := pair.resource("shape")) and shape.collider:
                shapes.append((shape.collider, pair.matrix("transform")))
    return shapes


def _spacing(node: Fields) -> list[tuple[float, float]]:
    """On each axis, the size of a cell, and how far into it an item stands."""
    sizes = node.vector("cell_size", 2, 2, 2)
    centred = (node.flag(f"cell_center_{axis}", True) for axis in "xyz")
    return [(size, size / 2 if is_centred else 0) for size, is_centred in zip(sizes, centred, strict=True)]


def _matrices(node: Fields, cells: Cells, item: Matrix) -> list[Matrix]:
    spacing, scale = _spacing(node), node.number("cell_scale", 1)
    tilted = [multiply(compose((0, 0, 0), tilt, (scale, scale, scale)), item) for tilt in _TILTS]
    matrices = []
    for cell, turn in cells.items():
        position = [index * size + inset for index, (size, inset) in zip(cell, spacing, strict=True)]
        tilt, quarters = divmod(turn if turn < 24 else 0, 4)
        matrices.append(multiply(compose(position, _QUARTERS[quarters], (1, 1, 1)), tilted[tilt]))
    return matrices


def _box(node: Fields, item: Box, cells: Cells) -> Box:
    if any(cells.values()):  # A cell turns by quarters, which keeps it within a cube.
        reach = max(abs(side) for corner in item for side in corner)
        item = (-reach, -reach, -reach), (reach, reach, reach)
    scale, low, high = abs(node.number("cell_scale", 1)), [], []
    for indices, (size, inset), near, far in zip(zip(*cells, strict=True), _spacing(node), *item, strict=True):
        low.append(min(indices) * size + inset + near * scale)
        high.append(max(indices) * size + inset + far * scale)
    return make_box(low, high)
