"""Pictures and meshes with known answers."""

import hashlib
import io
from dataclasses import replace

import numpy as np
from PIL import Image as Pillow

from magicengine.assets.arrays import Geometry, Picture
from magicengine.assets.image import Image
from magicengine.specs.formats import RGBA8


def picture(pixels, name="wall.png"):
    stream = io.BytesIO()
    Pillow.fromarray(np.asarray(pixels, np.uint8)).save(stream, "png", compress_level=1)
    data, (height, width) = stream.getvalue(), np.shape(pixels)[:2]
    return Picture(Image(name, name, width, height, "png", RGBA8), data, hashlib.sha256(data).hexdigest())


def waves(width, height):
    """Smooth, opaque, and different in each channel."""
    y, x = np.mgrid[:height, :width]
    channels = (190 + 50 * np.sin(x / 9), 110 + 40 * np.cos(y / 7), 40 + 30 * np.sin((x + y) / 11), 255 + 0 * x)
    return np.stack(channels, axis=-1).astype(np.uint8)


def sheet(cells, height=lambda x, y: 0 * x):
    """The unit square, facing +Z."""
    y, x = np.mgrid[: cells + 1, : cells + 1].reshape(2, -1) / cells
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).reshape(-1, 1)
    indices = (first + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1])).ravel().astype(np.uint32)
    positions = np.stack([x, y, height(x, y)], axis=1).astype(np.float32)
    return Geometry("triangles", indices, positions, np.tile(np.float32([0, 0, 1]), (len(x), 1)))


def ball(cells, radius=1.0):
    """A cube blown up to a sphere. Side `n` is a UV island, with U from `n` to `n + 0.5`."""
    side = sheet(cells)
    square = np.column_stack([np.round(side.positions[:, :2] * 2 * cells) - cells, np.full(len(side.positions), cells)])
    turned = [np.roll(square * flip, axis, axis=1) for flip in ([1, 1, 1], [-1, 1, -1]) for axis in range(3)]
    normals = (np.vstack(turned) / np.linalg.norm(np.vstack(turned), axis=1, keepdims=True)).astype(np.float32)
    uvs = np.vstack([side.positions[:, :2] / 2 + np.float32([number, 0]) for number in range(6)])
    indices = np.concatenate([side.indices + number * len(square) for number in range(6)])
    return Geometry("triangles", indices, normals * np.float32(radius), normals, (uvs,))


def flat_shaded(mesh):
    a, b, c = mesh.positions[mesh.indices.reshape(-1, 3).T]
    normals = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    indices, uvs = np.arange(len(mesh.indices), dtype=np.uint32), tuple(uv[mesh.indices] for uv in mesh.uvs)
    return Geometry("triangles", indices, mesh.positions[mesh.indices], normals, uvs)


def sign(cells=40):
    """Flat, with checks in its vertex colours."""
    mesh = sheet(cells)
    x, y = np.rint(mesh.positions[:, :2] * cells).T
    ink = ((x % 4 < 2) ^ (y % 6 < 3)).astype(np.float32)
    return replace(mesh, colors=np.stack([ink, ink, ink, 1 + 0 * ink], axis=1))
