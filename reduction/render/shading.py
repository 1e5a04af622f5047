"""The colour of each fragment: glTF's materials, under a studio's lights, which move with the eye."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...assets.arrays import Array, Material, TextureUse
from ...geometry.color import to_srgb
from ...geometry.vectors import cross, dot, unit
from .raster import Fragments
from .soup import Soup
from .textures import Textures

_SLOTS = ("color_texture", "metallic_roughness_texture", "normal_texture", "occlusion_texture", "emissive_texture")
# In the eye's space: X to the right, Y up, and Z toward the eye.
_KEY, _FILL = unit(np.array([(-0.5, 0.6, 0.62), (0.8, -0.15, 0.45)]).T).T.astype(np.float32)
_HALFWAY: Array = unit(_KEY + np.array([0.0, 0.0, 1.0])).astype(np.float32)
_KEY_POWER, _FILL_POWER, _AMBIENT, _SKY = 0.7, 0.2, 0.25, 0.12  # `_SKY` is how much brighter it is overhead.
_DIELECTRIC = 0.04
_SMOOTHEST = 0.25  # A narrower highlight would fall between samples.

Reading = tuple[str, TextureUse, bool]  # A slot, its texture, and whether alpha is ignored.


class Surfaces(NamedTuple):
    """A G-buffer: all that a fragment's colour depends on, other than materials and textures. Each is a column."""

    pieces: Array
    normals: Array  # In the eye's space, on the side that is seen.
    colors: Array
    uvs: Array  # (set, 2, n)
    footprints: Array  # (set, n): the area in UV space that a pixel covers.
    tangents: Array  # (set, 2, 3, n): where U and V grow, in the eye's space. It is empty if no normal map needs it.

    def take(self, rows: Array) -> "Surfaces":
        return Surfaces(*(each.take(rows, axis=-1) for each in self))


def surfaces_of(soup: Soup, fragments: Fragments, bases: Array, pixel_areas: Array) -> Surfaces:
    """`bases` (3, 3, n) turn the soup into the eye's space. `pixel_areas` are in squares of the lattice."""
    corners, count = soup.faces.take(fragments.face, axis=1), len(fragments.face)
    side = np.sign(fragments.area)

    def spread(values: Array) -> tuple[Array, Array, Array]:
        """At each fragment, and along the two edges from the first corner."""
        first, second, third = (values.take(each, axis=1) for each in corners)
        second -= first
        third -= first
        return first + second * fragments.second + third * fragments.third, second, third

    def in_view(vectors: Array) -> Array:
        return bases[:, 0] * vectors[0] + bases[:, 1] * vectors[1] + bases[:, 2] * vectors[2]

    uses = [use for material in set(soup.materials) for _, use in uses_of(material)]
    sets = 1 + max((use.uv_set for use in uses), default=-1)
    is_bumpy = any(material.normal_texture for material in soup.materials)
    uvs, footprints = np.empty((sets, 2, count), np.float32), np.empty((sets, count), np.float32)
    tangents = np.empty((sets * is_bumpy, 2, 3, count), np.float32)
    for number in range(sets):
        uvs[number], one, other = spread(soup.uvs[number])
        area = one[0] * other[1] - one[1] * other[0]
        footprints[number] = np.abs(area / fragments.area) * pixel_areas
        if is_bumpy:
            first, second = map(in_view, spread(soup.positions)[1:])
            tangents[number] = first * other[1] - second * one[1], second * one[0] - first * other[0]
            tangents[number] *= np.sign(area) * side
    colors = np.ones((4, count), np.float32) if soup.colors is None else spread(soup.colors)[0]
    normals = unit(in_view(spread(soup.normals)[0])) * side
    return Surfaces(soup.pieces.take(fragments.face), normals, colors, uvs, footprints, tangents)


def uses_of(material: Material) -> Iterator[tuple[str, TextureUse]]:
    for slot in _SLOTS:
        if use := getattr(material, slot):
            yield slot, use


def pieces_showing(materials: Sequence[Material], digests: Collection[str]) -> Array:
    """For each material, whether it reads any of the pictures."""
    return np.array([any(use.picture.digest in digests for _, use in uses_of(each)) for each in materials])


def shaded(
    surfaces: Surfaces, materials: Sequence[Material], textures: Textures, known: dict[Reading, Array] | None = None
) -> Array:
    """(4, n): sRGB colour, and alpha. `materials` has one for each piece.

    For surfaces that are shaded again and again, `known` keeps what was read of the pictures that are not replaced.
    """
    table = np.array([_factors(material) for material in materials], np.float32).T
    factors = table.take(surfaces.pieces, axis=1) if len(materials) > 1 else table.repeat(len(surfaces.pieces), axis=1)
    color, emissive = factors[:4] * surfaces.colors, factors[4:7]
    metallic, roughness, normal_scale, occlusion_strength, cutoff, is_blended, is_unlit = factors[7:]
    normals, occlusion = surfaces.normals.copy(), np.ones_like(metallic)
    for reading, rows in _readers(surfaces.pieces, materials):
        slot, use, is_opaque = reading
        if known is None or (texels := known.get(reading)) is None:
            uv, footprint = surfaces.uvs[use.uv_set][:, rows], surfaces.footprints[use.uv_set][rows]
            texels = textures.read(use, uv, footprint, slot in ("color_texture", "emissive_texture"), is_opaque)
            if known is not None and not textures.replaces(use.picture):
                known[reading] = texels
        if slot == "color_texture":
            color[:, rows] *= texels
        elif slot == "emissive_texture":
            emissive[:, rows] *= texels[:3]
        elif slot == "metallic_roughness_texture":
            roughness[rows] *= texels[1]
            metallic[rows] *= texels[2]
        elif slot == "occlusion_texture":
            occlusion[rows] += occlusion_strength[rows] * (texels[0] - 1)
        else:
            tangents = surfaces.tangents[use.uv_set][..., rows]
            normals[:, rows] = _bumped(normals[:, rows], tangents, texels, normal_scale[rows])
    light = _lit(color[:3], metallic, roughness, normals, occlusion) + emissive
    color[:3] = to_srgb(np.where(is_unlit > 0, color[:3], light).clip(0, 1))
    color[3] = np.where(is_blended > 0, color[3], color[3] >= cutoff)
    return color


def composited(colors: Array, layers: Array) -> Array:
    """Colour times alpha, and alpha, for each sample. Its fragments come together, from near to far."""
    alpha, deepest = colors[3], int(layers.max(initial=0))
    shown = alpha
    if deepest:
        clear = np.ones_like(alpha)
        for layer in range(1, deepest + 1):
            rows = np.flatnonzero(layers == layer)
            clear[rows] = clear[rows - 1] * (1 - alpha[rows - 1])
        shown = alpha * clear
    shares = np.vstack([colors[:3] * shown, shown])
    return np.add.reduceat(shares, np.flatnonzero(layers == 0), axis=1) if deepest else shares


def _factors(material: Material) -> tuple[float, ...]:
    return (
        *material.color,
        *material.emissive,
        material.metallic,
        material.roughness,
        material.normal_scale,
        material.occlusion_strength,
        material.cutoff if material.alpha == "mask" else -1,
        material.alpha == "blend",
        material.unlit,
    )


def _readers(pieces: Array, materials: Sequence[Material]) -> Iterator[tuple[Reading, Array | slice]]:
    """Each way in which a texture is read, with the fragments that read it so."""
    counts = np.bincount(pieces, minlength=len(materials))
    readers: dict[Reading, list[int]] = {}
    for piece in np.flatnonzero(counts).tolist():
        for slot, use in uses_of(materials[piece]):
            is_opaque = slot != "color_texture" or materials[piece].alpha == "opaque"
            readers.setdefault((slot, use, is_opaque), []).append(piece)
    runs: list[Array] = []
    for reading, among in readers.items():
        if counts[among].sum() == len(pieces):
            yield reading, slice(None)
        else:
            runs = runs or np.split(np.argsort(pieces, kind="stable"), np.cumsum(counts))
            yield reading, np.concatenate([runs[piece] for piece in among])


def _bumped(normals: Array, tangents: Array, texels: Array, scale: Array) -> Array:
    """Green points to the top of the image, which is where V shrinks."""
    right = unit(tangents[0] - normals * dot(normals, tangents[0]))
    up = cross(normals, right)
    up *= -np.sign(dot(up, tangents[1]))
    x, y, z = texels[:3] * 2 - 1
    return unit((right * x + up * y) * scale + normals * z)


def _lit(color: Array, metallic: Array, roughness: Array, normals: Array, occlusion: Array) -> Array:
    key = _KEY_POWER * np.maximum(dot(normals, _KEY), 0)
    direct = key + _FILL_POWER * np.maximum(dot(normals, _FILL), 0)
    diffuse = direct + (_AMBIENT + _SKY * normals[1]) * occlusion
    width = np.square(np.square(np.maximum(roughness, _SMOOTHEST)))
    highlight = width / np.square(np.square(dot(normals, _HALFWAY)) * (width - 1) + 1) / 4 * key  # GGX
    # A smooth surface mirrors the sky and the ground, and a rough one blurs them into its diffuse light.
    mirrored = (0.45 + 0.35 * 2 * normals[1] * normals[2]) * occlusion
    specular = highlight + mirrored + (0.7 * diffuse - mirrored) * roughness
    return color * ((1 - metallic) * diffuse + metallic * specular) + _DIELECTRIC * (1 - metallic) * specular
