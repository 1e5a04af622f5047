"""Where each particle is and how it looks, as particle.vert.glsl has it, and their blending."""

from collections.abc import Callable

import numpy as np

from ...pack.particles import LOOK, NEAREST
from ...pack.sprites import QUAD
from ..snapshot import View
from .arrays import mix
from .geometry import Shot
from .shading import corners_of, covered

_INSIDE = 0.999999  # Of the depths that a camera sees.


class _Chance:
    """A stream of numbers for each particle: PCG's RXS-M-XS."""

    def __init__(self, seeds: np.ndarray) -> None:
        state = seeds.astype(np.uint32)[:, None] * np.uint32(2654435769)
        self._state = state ^ state >> 15

    def next(self) -> np.ndarray:
        state = self._state = self._state * np.uint32(747796405) + np.uint32(2891336453)
        word = (state >> (state >> 28) + 4 ^ state) * np.uint32(277803737)
        return ((word >> 22 ^ word) >> 8) / (1 << 24)

    def within(self, ranges: np.ndarray) -> np.ndarray:
        return mix(ranges[:, :1], ranges[:, 1:], self.next())


def quads_of(particles: np.ndarray, looks: np.ndarray, view: View) -> np.ndarray:
    """Of rows of `PARTICLE`. One whose life is over has no size."""
    look, chance = looks[particles["look"].astype(int)], _Chance(particles["seed"])
    age, matrices = particles["age"][:, None].astype(float), particles["matrix"].astype(float)
    lived = np.minimum(age / chance.within(look["life"]), 1)
    centres, velocities = _flown(look, matrices, age, chance)

    size = _keyed(look["sizes"][..., None], look["counts"][:, :1], lived) * (lived < 1)
    size *= np.linalg.norm(matrices[:, :, 1], axis=1, keepdims=True)
    size *= 1 - look["size_variation"][:, None] * chance.next()
    hues = look["palette"][np.arange(len(look)), (chance.next()[:, 0] * look["counts"][:, 2]).astype(int)]
    angle = chance.within(look["angle"]) + age * chance.within(look["spin"])
    screen = view.view[:2, :3]  # Its right and its up, in the world.
    streaks = look["stretch"][:, None] * velocities @ screen.T
    lengths = np.linalg.norm(streaks, axis=1, keepdims=True)
    ups = np.where(lengths > 1e-6, streaks / np.maximum(lengths, 1e-6), np.hstack((-np.sin(angle), np.cos(angle))))
    widths = size * look["aspect"][:, None] * np.cos(age * chance.within(look["tumble"]))

    quads = np.zeros(len(look), QUAD)
    quads["across"], quads["up"] = widths * (ups[:, ::-1] * (1, -1)) @ screen, (size + lengths) * ups @ screen
    quads["corner"] = centres - (quads["across"] + quads["up"]) / 2
    quads["color"] = _keyed(look["colors"], look["counts"][:, 1:2], lived) * hues
    shown = (np.minimum(lived[:, 0], 0.99999) * look["grid"].prod(axis=1)).astype(int)
    quads["rect"], quads["page"], quads["ink"] = look["rect"], look["page"], look["ink"]
    quads["rect"][:, :2] += look["rect"][:, 2:] * np.column_stack(divmod(shown, look["grid"][:, 0])[::-1])
    return quads


def _flown(look: np.ndarray, matrices: np.ndarray, age: np.ndarray, chance: _Chance) -> tuple[np.ndarray, np.ndarray]:
    """Positions and velocities, in the world."""
    heading = 2 * np.pi * chance.next()
    x, z, shape = np.cos(heading), np.sin(heading), look["shape"][:, None]
    a, b, c = chance.next(), chance.next(), chance.next()
    y, level = 1 - 2 * b, np.hstack((x, 0 * x, z))
    shapes = 2 * np.hstack((a, b, c)) - 1, (level * np.sqrt(1 - y * y) + y * (0, 1, 0)) * np.cbrt(a), level * np.sqrt(a)
    starts = look["extent"] * np.select((shape < 2, shape == 2, shape == 3), shapes, level)
    along, axis, side = chance.within(np.cos(look["spread"])), look["axis"], look["side"]
    ways = axis * along + (side * x + np.cross(side, axis) * z) * np.sqrt(np.maximum(1 - along * along, 0))
    starts, launches = (
        np.einsum("nij,nj->ni", matrices[:, :, :3], each) for each in (starts, ways * chance.within(look["speed"]))
    )
    drag = np.maximum(look["drag"][:, None].astype(float), 1e-7)
    glide = -np.expm1(-drag * age) / drag
    positions = matrices[:, :, 3] + starts + launches * glide + look["gravity"] * (age - glide) / drag
    return positions, launches * np.exp(-drag * age) + look["gravity"] * glide


def _keyed(keys: np.ndarray, counts: np.ndarray, lived: np.ndarray) -> np.ndarray:
    places = lived * (counts - 1)
    firsts, rows = np.minimum(places[:, 0].astype(int), 2), np.arange(len(keys))
    return mix(keys[rows, firsts], keys[rows, firsts + 1], places - firsts[:, None])


def blend_particles(
    shot: Shot, depths: np.ndarray, colors: np.ndarray, curve: Callable[[np.ndarray], np.ndarray]
) -> None:
    """`depths` are those of the solid surfaces, from 0 to 1."""
    scene, view, particles = shot.content.stored, shot.view, shot.snapshot.particles
    assert particles
    rows = np.concatenate([particles.in_order(view, adds) for adds in (False, True)])
    lens, fog = scene.meta["camera"], shot.content.environment["fog"]
    for quad, adds in zip(quads_of(rows, scene.array("looks", LOOK), view), rows["adds"], strict=True):
        depth = -view.view[2] @ (*quad["corner"], 1)
        if not (quad["across"].any() and (lens.get("near") or NEAREST) <= depth <= (lens.get("far") or np.inf)):
            continue
        window = corners_of(quad) @ shot.to_window.T
        window[..., 2] = window[..., 2].clip((1 - _INSIDE) / 2 * window[..., 3], (1 + _INSIDE) / 2 * window[..., 3])
        for pixels, own, places, values in covered(shot, quad, window):
            kept = own <= depths[pixels]
            pixels, places, values = pixels[kept], places[kept], values[kept]
            if adds:
                added = colors[pixels] + curve(values[:, :3] * np.exp(-fog * depth)) * values[:, 3:]
                colors[pixels] = added if shot.content.frame_graph["float_targets"] else np.minimum(added, 1)
            elif len(pixels):
                positions = quad["corner"] + places @ np.array([quad["across"], quad["up"]])
                colors[pixels] = mix(
                    colors[pixels], curve(shot.fogged(values[:, :3], pixels, positions)), values[:, 3:]
                )
