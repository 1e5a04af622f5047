"""A scene's sprites as the rows that a package holds, which the budget pass weighs and the lower pass writes."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..engine.pack.entry import Stored
from ..engine.pack.particles import EMITTER, LOOK, PARTICLE
from ..engine.pack.sprites import CELL, IN_WORLD, SPRITE, Ink
from ..engine.runtime.sprites import lettered
from ..mir.ops import attr
from ..scene.atlas import Atlas, Piece, key_of, size_of
from ..scene.fonts import EM, Glyph, extent_of
from ..scene.sprites import Drawing, Letter, Sheet, Sprite, Text, Variable, interface_cells, looks_of, pieces_of

_UNIT_SQUARE = (0, 0, 1, 1)


class SpriteTables(NamedTuple):
    arrays: Mapping[str, np.ndarray]
    meta: dict[str, Any]

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values()) + len(json.dumps(self.meta["texts"]))


def sprite_tables(sprites: Sequence[Sprite], atlas: Atlas) -> SpriteTables:
    cells: list[tuple[object, ...]] = [((0, 0, 1, 1), _UNIT_SQUARE, 0, Ink.PLAIN)]
    firsts: dict[Sheet | Glyph, int] = {}
    meta: dict[str, Any] = {}
    if quads := sum(each.shows.quads for each in sprites if isinstance(each.shows, Drawing)):
        cells += [
            ((0, 0, 1, 1), _UNIT_SQUARE, 0, Ink.ROUNDED),
            *(_cell(each, atlas) for each in interface_cells(sprites)),
        ]
        meta["interface"] = quads  # The most that it draws.

    def first(key: Sheet | Glyph) -> int:
        if key not in firsts:
            firsts[key] = len(cells)
            cells.extend(_cell(piece, atlas) for piece in (pieces_of(key) if isinstance(key, Sheet) else [key]))
        return firsts[key]

    def stored(each: Letter | Variable) -> object:
        return each.id if isinstance(each, Variable) else [first(each.glyph) if each.glyph else -1, each.advance]

    rows, texts = [], []
    for each in sprites:
        shows, content = each.shows, (-1, 0, 1)
        if isinstance(shows, Drawing) or each.emitter:
            continue
        if isinstance(shows, Sheet):
            content = -1, first(shows), shows.grid[0] * shows.grid[1]
        elif isinstance(shows, Text):
            content = len(texts), 0, 1
            lines = [list(map(stored, line)) for line in shows.lines]
            alphabet = {character: stored(letter) for character, letter in sorted(shows.alphabet.items())}
            metrics = {"align": shows.align, "baseline": shows.baseline, "leading": shows.leading}
            texts.append({"lines": lines, "alphabet": alphabet, **metrics})
        rows.append((each.slot, each.anchor, *content, each.frame, each.offset, each.size, each.color, 1))
    if mem := sum(each.mem for each in sprites):
        meta["mem"] = mem
    arrays = {"sprites": np.array(rows, SPRITE), "cells": np.array(cells, CELL), **_particle_arrays(sprites, atlas)}
    return SpriteTables(arrays, meta | {"texts": texts})


def _particle_arrays(sprites: Sequence[Sprite], atlas: Atlas) -> dict[str, np.ndarray]:
    if not (firsts := looks_of(sprites)):
        return {}
    looks = np.frombuffer(b"".join(look for look, _ in firsts), LOOK).copy()
    for look, first in zip(looks, firsts.values(), strict=True):
        for piece in pieces_of(first.shows):
            look["rect"], _, look["page"], look["ink"] = _cell(piece, atlas)
            look["rect"][2:] /= look["grid"]
            look["aspect"] = look["rect"][2] / look["rect"][3]
    numbers, rows = {key: number for number, key in enumerate(firsts)}, []
    for each in sprites:
        if emitter := each.emitter:
            number, node = numbers[emitter.look, each.shows], emitter.node
            amounts = emitter.most, attr(node, "burst") or 0, attr(node, "rate"), looks["life"][number, 1]
            flags = (attr(node, name) for name in ("emitting", "prewarm", "follow"))
            rows.append((each.slot, number, *amounts, *flags, emitter.adds))
    return {"looks": looks, "emitters": np.array(rows, EMITTER)}


def _cell(piece: Piece, atlas: Atlas) -> tuple[object, ...]:
    page, cell = atlas.cells[key_of(piece)]
    rect = cell.x, cell.y, *size_of(piece)
    if isinstance(piece, Glyph):
        left, top, width, height = extent_of(piece)
        return rect, [each / EM for each in (left, -top - height, width, height)], page, Ink.GLYPH + cell.channel
    return rect, _UNIT_SQUARE, page, Ink.NEAREST if piece.nearest else Ink.LINEAR


def sprite_figures(scene: Stored, lives: np.ndarray, variables: Mapping[str, str]) -> dict[str, int]:
    """The `tri`, `draw` and `mem` of a packed scene's sprites and particles. `lives` has the copies of each node."""
    if not scene.has("sprites"):
        return {"tri": 0, "draw": 0, "mem": 0}
    rows = scene.array("sprites", SPRITE)
    quads = np.array([*(len(lettered(text, variables)) for text in scene.meta["sprites"]["texts"]), 1])[rows["text"]]
    spaces, interface = (rows["anchor"][quads > 0] == IN_WORLD).tolist(), scene.meta["sprites"].get("interface", 0)
    emitters = scene.array("emitters", EMITTER) if scene.has("emitters") else np.zeros(0, EMITTER)
    particles = int(emitters["most"] @ lives[emitters["node"]])
    return {
        "tri": 2 * (int(quads @ lives[rows["node"]]) + interface + particles),
        "mem": PARTICLE.itemsize * particles,
        "draw": len({*spaces, False} if interface else set(spaces)) + len(set(emitters["adds"].tolist())),
    }
