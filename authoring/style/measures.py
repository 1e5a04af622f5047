"""The measures of a style. Each is a map of a picture, whose mean over the opaque pixels is the figure.

Colours are compared in Oklab (Björn Ottosson, 2020), where equal distances look about equally different.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import PIL.Image
from scipy import ndimage
from scipy.spatial.distance import cdist

from ...geometry.color import from_srgb

_AREA = 320 * 180  # Pictures are brought to so many pixels, so that grain and blur mean the same in each.
_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
_AS_PAINT = np.array([0.4, 1, 1])  # Light and shade change a paint's lightness far more than its hue.
_NEAR, _FAR = 0.03, 0.06  # A colour leaves the palette between these distances.
_SHOWN = 0.1  # A palette's colour is in full use once it covers this much of its usual part.
_SPARE, _GROWTH = 0.1, 4  # A colour may cover the first, and so many times its usual part.
_MOST_COLORS, _ROUNDS = 24, 12
_FAINTEST_GRAIN, _FULL_GRAIN = 0.004, 0.02  # In lightness. The first is one step of an 8-bit picture.
_EDGE, _WINDOW = 0.08, 9  # An edge is such a change of colour, within so many pixels.


def oklab(srgb: np.ndarray) -> np.ndarray:
    """Of values from 0 to 255."""
    return np.cbrt(from_srgb(srgb / 255) @ _TO_CONES.T) @ _TO_OKLAB.T


def hex_of(srgb: np.ndarray) -> str:
    return "#" + bytes(np.rint(srgb).astype(np.uint8)).hex()


def srgb_of(colors: Sequence[str]) -> np.ndarray:
    return np.array([list(bytes.fromhex(color[1:])) for color in colors], np.uint8)


@dataclass(frozen=True, eq=False)
class Picture:
    """As it is measured."""

    srgb: np.ndarray  # (height, width, 3)
    opaque: np.ndarray

    @classmethod
    def of(cls, pixels: np.ndarray) -> Self:
        """From RGB or RGBA. Averaging over areas keeps a step a step, whether the picture shrinks or grows."""
        image = PIL.Image.fromarray(pixels).convert("RGBA")
        scale = math.sqrt(_AREA / (image.width * image.height))
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        small = np.asarray(image.resize(size, PIL.Image.Resampling.BOX))
        opaque = small[..., 3] >= 128
        if opaque.any() and not opaque.all():  # What a cut-out hides must make no edge.
            nearest = ndimage.distance_transform_edt(~opaque, return_distances=False, return_indices=True)
            small = small[tuple(np.asarray(nearest))]
        return cls(small[..., :3], opaque)

    @cached_property
    def lab(self) -> np.ndarray:
        return oklab(self.srgb)


class Measured(NamedTuple):
    figure: float
    values: np.ndarray | None = None  # At each pixel. None if the measure has no place in the picture.
    weights: np.ndarray | None = None  # How much each pixel counts.


def measures_of(picture: Picture, palette: Mapping[str, float]) -> dict[str, Measured]:
    unused = sum(palette[color] * lack for color, lack in lacking(picture, palette).items())
    return {
        "off_palette": _averaged(_strays(picture, palette), picture.opaque),
        "unused_palette": Measured(round(unused, 3)),
        "contrast": _contrast(picture),
        "roughness": _roughness(picture),
        "hardness": _hardness(picture),
    }


def _distances(picture: Picture, palette: Mapping[str, float]) -> np.ndarray:
    """From each pixel to each colour."""
    return cdist(picture.lab.reshape(-1, 3) * _AS_PAINT, oklab(srgb_of(list(palette))) * _AS_PAINT)


def _strays(picture: Picture, palette: Mapping[str, float]) -> np.ndarray:
    """How far each pixel is off the palette. An accent that floods the picture is off it too."""
    distances, parts = _distances(picture, palette), np.array(list(palette.values()))
    nearest, closeness = distances.argmin(axis=1), _closeness(distances.min(axis=1))
    used = np.bincount(nearest, closeness * picture.opaque.ravel(), len(parts)) / picture.opaque.sum()
    paints = oklab(srgb_of(list(palette))) * _AS_PAINT
    room = _SPARE + _GROWTH * (cdist(paints, paints) < _FAR) @ parts  # Shades of one colour share theirs.
    return (1 - closeness * (room / np.maximum(used, room))[nearest]).reshape(picture.opaque.shape)


def _closeness(distances: np.ndarray) -> np.ndarray:
    return np.clip((_FAR - distances) / (_FAR - _NEAR), 0, 1)


def lacking(picture: Picture, palette: Mapping[str, float]) -> dict[str, float]:
    """For each colour, from 0 if the picture shows it to 1 if it has nothing like it."""
    closeness = _closeness(_distances(picture, palette)[picture.opaque.ravel()])
    shown = closeness.mean(axis=0) / (_SHOWN * np.array(list(palette.values())))
    return dict(zip(palette, np.clip(1 - shown, 0, 1).tolist(), strict=True))


def nearest_color(color: str, palette: Mapping[str, float]) -> tuple[str, bool]:
    """And whether the two count as one."""
    gaps = np.linalg.norm((oklab(srgb_of(list(palette))) - oklab(srgb_of([color]))) * _AS_PAINT, axis=1)
    return list(palette)[gaps.argmin()], bool(gaps.min() <= _NEAR)


def _averaged(values: np.ndarray, weights: np.ndarray) -> Measured:
    figure = float(np.average(values, weights=weights)) if weights.any() else 0.0
    return Measured(round(figure, 3), values, weights)


def _contrast(picture: Picture) -> Measured:
    """RMS contrast, doubled so that the most there can be is 1."""
    lightness = picture.lab[..., 0]
    seen = lightness[picture.opaque]
    return Measured(round(2 * float(seen.std()), 3), 2 * np.abs(lightness - seen.mean()), picture.opaque)


def _roughness(picture: Picture) -> Measured:
    """A median filter leaves steps and slopes as they are, so what it removes is grain."""
    lightness = picture.lab[..., 0]
    grain = np.abs(lightness - ndimage.median_filter(lightness, 5))
    return _averaged(np.clip((grain - _FAINTEST_GRAIN) / (_FULL_GRAIN - _FAINTEST_GRAIN), 0, 1), picture.opaque)


def _hardness(picture: Picture) -> Measured:
    """The part of each edge's change that happens within two pixels. A picture with no edge has 0."""

    def change(side: int) -> np.ndarray:
        return np.linalg.norm(ndimage.morphological_gradient(picture.lab, (side, side, 1)), axis=2)

    whole, steepest = change(_WINDOW), ndimage.maximum_filter(change(3), _WINDOW - 2)
    of_a_slope = 2 / (_WINDOW - 1)
    values = np.clip((steepest / np.maximum(whole, _EDGE) - of_a_slope) / (1 - of_a_slope), 0, 1)
    return _averaged(values, np.where(picture.opaque & (whole >= _EDGE), whole, 0))


def palette_of(pictures: Sequence[Picture]) -> dict[str, float]:
    """By k-means, with the commonest colour first. Each picture counts the same."""
    srgb = np.concatenate([each.srgb[each.opaque] for each in pictures])
    parts = np.concatenate([np.full(count, 1 / count) for count in (each.opaque.sum() for each in pictures)])
    _, cells = np.unique((srgb >> 3).astype(int) @ [1 << 10, 1 << 5, 1], return_inverse=True)
    srgb, parts = _merged(srgb, parts / len(pictures), cells)
    paints = oklab(srgb) * _AS_PAINT
    weights = np.sqrt(parts)  # So that a small accent gets a colour of its own, and a wide sky does not get them all.
    centres = paints[[parts.argmax()]]
    while len(centres) < _MOST_COLORS and (gaps := cdist(paints, centres).min(axis=1)).max() > _NEAR:
        centres = np.vstack([centres, paints[(weights * np.where(gaps > _NEAR, gaps**2, 0)).argmax()]])
    for _ in range(_ROUNDS):
        centres, _ = _merged(paints, weights, cdist(paints, centres).argmin(axis=1))
    srgb, parts = _merged(srgb, parts, cdist(paints, centres).argmin(axis=1))
    rounded = {hex_of(srgb[each]): round(float(parts[each]), 3) for each in np.argsort(-parts, kind="stable")}
    return {color: part for color, part in rounded.items() if part}


def _merged(points: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the weight of each group that has any."""
    totals = np.bincount(groups, weights)
    sums = np.column_stack([np.bincount(groups, weights * column) for column in points.T])
    return sums[totals > 0] / totals[totals > 0, None], totals[totals > 0]
