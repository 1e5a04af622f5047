"""The colour of a primitive at a pixel, and sprites and text, blended one quad at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from ....geometry.color import to_srgb
from ...pack.opcodes import OUTPUTS, Shade
from ...pack.sprites import GLYPH_SPREAD, PAGE_LEVELS, Ink
from ..content import Sampler
from .ambient import ambient_light
from .arrays import dot, mix, unit
from .extensions import Layers
from .geometry import Primitives, Shot, centres, rasterise, weight_planes
from .glass import Behind, Glass
from .lighting import Points, direct_light
from .steps import interpret

_PARTS = np.array([[(0, 0), (1, 0), (0, 1)], [(0, 1), (1, 0), (1, 1)]], float)  # Across and up, of each corner.


class Samples:
    """Primitives of one mesh and material, by their numbers, each seen through one pixel."""

    def __init__(self, shot: Shot, numbers: np.ndarray, pixels: np.ndarray) -> None:
        distinct, self._owners = np.unique(numbers, return_inverse=True)
        self._shot, self._primitives = shot, Primitives(shot, distinct)
        self._pixels = pixels
        self._material = self._primitives.material
        planes = weight_planes(self._primitives.window)[self._owners]
        unscaled = dot(planes, centres(pixels % shot.width, pixels // shot.width)[:, None])
        total = unscaled.sum(axis=1, keepdims=True)
        self._weights = unscaled / total
        self._slopes = (planes[..., :2] - self._weights * planes[..., :2].sum(axis=1, keepdims=True)) / total

    @property
    def alphas(self) -> np.ndarray:
        """(n, 1). A mask is all or nothing."""
        alphas, material = self._outputs["color"][:, 3:], self._material
        if (mode := material.coverage or material.alpha) == "blend":
            return alphas.clip(0, 1)
        return np.where((alphas < material.cutoff) & (mode == "mask"), 0.0, 1.0)

    @property
    def colors(self) -> np.ndarray:
        """(n, 3), in linear light."""
        environment, positions = self._shot.content.environment, self._positions
        unlit = self._material.unlit or self._primitives.mesh.mode != "triangles"
        colors = self._outputs["color"][:, :3] if unlit else self._lit() * environment["exposure"]
        return self._shot.fogged(colors, self._pixels, positions)

    @property
    def is_glass(self) -> bool:
        return self._material.coverage is not None and self._primitives.mesh.mode == "triangles"

    def over(self, behind: Behind) -> tuple[np.ndarray, np.ndarray]:
        """The colours and alphas of glass, as its target holds them."""
        shot, primitives = self._shot, self._primitives
        stretched = (primitives.normals[..., None, :] @ primitives.matrices[..., :3])[..., 0, :]
        scales = self._interpolated(np.sqrt(dot(stretched, stretched)))
        passed = self._layers.passed(shot.surroundings.is_image_based)
        colors, alphas = Glass(self._pixels, self._points, self._outputs, passed, scales).over(
            shot, behind, self.colors
        )
        return colors, alphas * self.alphas

    def _lit(self) -> np.ndarray:
        snapshot, around, points, outputs = self._shot.snapshot, self._shot.surroundings, self._points, self._outputs
        lights, emissive = (snapshot.lights, snapshot.light_positions), outputs["emissive"][:, :3]
        if self._material.extensions:
            layers = self._layers
            direct, ambient = direct_light(points, *lights, layers.reflected), layers.ambient_light(around)
            emissive = emissive * layers.uncoated
        else:
            direct, ambient = direct_light(points, *lights), ambient_light(points, around)
        return direct + ambient * outputs["occlusion"][:, :1] + emissive

    @cached_property
    def _positions(self) -> np.ndarray:
        return self._interpolated(self._primitives.positions)

    @cached_property
    def _points(self) -> Points:
        eye, outputs = self._shot.view.eye, self._outputs
        return Points(
            position=self._positions,
            normal=self._normals("normal"),
            to_eye=unit(eye[:3] - eye[3] * self._positions),
            color=outputs["color"][:, :3],
            metallic=outputs["metallic"][:, :1],
            roughness=outputs["roughness"][:, :1],
        )

    @cached_property
    def _layers(self) -> Layers:
        outputs = {name: self._outputs[name] for name, _ in self._material.extensions}
        if "clearcoat" in outputs:
            outputs["clearcoat_normal"] = self._normals("clearcoat_normal")
        return Layers(self._points, outputs)

    @cached_property
    def _step_of(self) -> dict[str, int]:
        return dict(zip(OUTPUTS, self._material.outputs, strict=True)) | dict(self._material.extensions)

    def _normals(self, output: str) -> np.ndarray:
        normals = unit(self._interpolated(self._primitives.normals))
        if self._material.steps[self._step_of[output]][0] != Shade.CONSTANT:
            normals = self._mapped(normals, self._outputs[output])
        return normals * self._primitives.facing[self._owners, None]

    def _mapped(self, normals: np.ndarray, bent: np.ndarray) -> np.ndarray:
        """By the model's tangents, or else each triangle's own UVs. V runs down, and a normal map's green is up."""
        positions, uvs = self._primitives.positions, self._primitives.uvs(0)
        p1, p2 = (positions[:, 1:] - positions[:, :1]).transpose(1, 0, 2)
        (u1, v1), (u2, v2) = (uvs[:, 1:] - uvs[:, :1]).transpose(1, 2, 0)[..., None]
        sense = np.sign(u1 * v2 - u2 * v1)
        along_u, along_v = (((p1 * v2 - p2 * v1) * sense)[self._owners], ((p2 * u1 - p1 * u2) * sense)[self._owners])
        own = self._interpolated(self._primitives.tangents)
        has_own = np.abs(own[:, 3:]) > 1e-3
        along_u = np.where(has_own, own[:, :3], along_u)
        along_v = np.where(has_own, np.cross(along_u, normals) * own[:, 3:], along_v)
        tangents = unit(along_u - normals * dot(normals, along_u))
        bitangents = np.cross(normals, tangents)
        bitangents *= np.where(dot(bitangents, along_v) > 0, -1, 1)
        mapped = unit(tangents * bent[:, :1] + bitangents * bent[:, 1:2] + normals * bent[:, 2:3])
        return np.where((sense[self._owners] == 0) & ~has_own, normals, mapped)

    @cached_property
    def _outputs(self) -> dict[str, np.ndarray]:
        material, shape = self._material, (len(self._owners), 4)
        values = interpret(material.steps, material.parameters, self._texture)
        outputs = {name: np.broadcast_to(values[step].astype(float), shape) for name, step in self._step_of.items()}
        if (tints := self._primitives.colors) is not None:
            outputs["color"] = outputs["color"] * self._interpolated(tints)
        return outputs

    def _texture(self, slot: int, rows: np.ndarray) -> np.ndarray:
        corners = (self._primitives.uvs(int(rows[0, 3])) @ rows[:, :2].T + rows[:, 2])[self._owners]
        uvs, slopes = (self._weights.transpose(0, 2, 1) @ corners)[:, 0], self._slopes.transpose(0, 2, 1) @ corners
        return self._shot.textures.sample(self._material.samplers[slot], uvs, slopes)

    def _interpolated(self, corners: np.ndarray) -> np.ndarray:
        return np.einsum("nc,nci->ni", self._weights[..., 0], corners[self._owners])


def blend_in_world(
    shot: Shot, depths: np.ndarray, colors: np.ndarray, curve: Callable[[np.ndarray], np.ndarray]
) -> None:
    """`depths` are those of the solid surfaces, from 0 to 1."""
    if not shot.snapshot.quads:
        return
    for quad in shot.snapshot.quads.in_world(shot.view):
        corners = corners_of(quad)
        for pixels, own, places, values in covered(shot, quad, corners @ shot.to_window.T):
            kept = own <= depths[pixels]
            positions = quad["corner"] + places @ np.array([quad["across"], quad["up"]])
            over = curve(shot.fogged(values[:, :3], pixels, positions))
            colors[pixels[kept]] = mix(colors[pixels[kept]], over[kept], values[kept, 3:])


def blend_on_screen(shot: Shot, frame: np.ndarray) -> None:
    """Over the bytes of a finished frame."""
    if not shot.snapshot.quads:
        return
    width, height = shot.width, shot.height
    for quad in shot.snapshot.quads.on_screen():
        up, across = divmod(int(quad["anchor"]), 3)
        rows = [
            [height, 0, 0, across * width / 2],
            [0, -height, 0, (2 - up) * height / 2],
            [0, 0, 0, 0.5],
            np.eye(4)[3],
        ]
        for pixels, _, _, values in covered(shot, quad, corners_of(quad) @ np.array(rows).T):
            frame[pixels] = np.rint(mix(frame[pixels], 255 * to_srgb(values[:, :3].clip(0, 1)), values[:, 3:]))


def corners_of(quad: np.ndarray) -> np.ndarray:
    points = quad["corner"] + _PARTS @ np.array([quad["across"], quad["up"]])
    return np.concatenate([points, np.ones((2, 3, 1))], axis=2)


def covered(shot: Shot, quad: np.ndarray, window: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """Pixels, their depths, how far across and up the quad they are, and their colours."""
    planes = weight_planes(window[:1])[0]  # One triangle's serve for both, which lie in one plane.
    for _, pixels, depths in rasterise(window, shot.width, shot.height):
        if len(pixels):
            at = centres(pixels % shot.width, pixels // shot.width)
            weights = (at + np.array([[(0, 0, 0)], [(1, 0, 0)], [(0, 1, 0)]])) @ planes.T
            places = weights[..., 1:] / weights.sum(axis=2, keepdims=True)
            texels = (places * (1, -1) + (0, 1)) * quad["rect"][2:]
            reach = np.linalg.norm(texels[1:] - texels[0], axis=2).max(axis=0)
            yield pixels, depths, places[0], quad["color"] * _inked(shot, quad, texels[0], reach[:, None])


def _inked(shot: Shot, quad: np.ndarray, texels: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """As sprite.frag.glsl does it."""
    ink, (corner, size) = quad["ink"], quad["rect"].reshape(2, 2)
    if ink == Ink.PLAIN:
        return np.ones((len(texels), 4))
    if ink in (Ink.SOFT, Ink.STAR):
        out_by = abs(2 * texels - 1)
        radii = np.linalg.norm(out_by, axis=1).clip(0, 1)
        alphas = 1 - radii**2 * (3 - 2 * radii) if ink == Ink.SOFT else 4 * (1 - np.sqrt(out_by).sum(axis=1))
        return np.column_stack((np.ones((len(texels), 3)), alphas.clip(0, 1)))
    if ink == Ink.ROUNDED:
        (radius, ring), beyond = corner, abs(texels - size / 2) - size / 2 + corner[0]
        inside = radius - np.linalg.norm(beyond.clip(0), axis=1) - np.minimum(beyond.max(axis=1), 0)
        whole, hole = ((depth[:, None] / reach).clip(0, 1) for depth in (inside, inside - ring))
        return np.hstack((np.ones((len(texels), 3)), whole - hole * (ring > 0)))
    levels = (np.log2(reach) - (1.5 if ink >= Ink.GLYPH else 0.5)).clip(0, PAGE_LEVELS - 1)
    texels = np.where((ink == Ink.NEAREST) & (levels == 0), np.floor(texels) + 0.5, texels)
    margins, page = 0.5 * 2 ** np.ceil(levels), shot.content.pages[int(quad["page"])]
    sides = np.array([page.width, page.height])
    uvs = (corner + np.maximum(np.minimum(texels, size - margins), margins)) / sides
    values = shot.textures.sample(
        Sampler(page, ("clamp", "clamp"), False), uvs, 2 ** levels[..., None] * np.eye(2) / sides
    )
    if ink >= Ink.GLYPH:
        inside = (values[:, [int(ink) - Ink.GLYPH]] - 0.5) * np.maximum(2 * GLYPH_SPREAD / reach, 1)
        values[:, :3], values[:, 3:] = 1, (0.5 + inside).clip(0, 1)
    return values
