"""From the sprites and texts on a stage to the quads of a snapshot."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..pack.sprites import CELL, IN_WORLD, MOST_PAGES, QUAD, SPRITE, UNSET
from ..renderer.content import Content
from ..renderer.snapshot import Quads, Snapshot
from .validation import reading, require, table

_SPACE = (-1, 0.25)  # For a character that the atlas lacks.


def sprite_rows(content: Content) -> np.ndarray:
    """Checked, and a copy, since painting changes them."""
    scene = content.stored
    rows, cells = table(scene, "sprites", SPRITE), table(scene, "cells", CELL)
    with reading(scene, "text"):
        texts = scene.meta["sprites"]["texts"] if len(rows) else []
        for text in texts:
            every = dict.fromkeys(variables_of(text), "".join(text["alphabet"]))
            require(scene, lettered(text, every)[:, 0] < len(cells), "a glyph that it lacks")
    ends = rows["first"].astype(np.int64) + rows["frames"]
    require(scene, rows["node"] < len(content.nodes), "a sprite on a node that it lacks")
    require(scene, (ends <= len(cells)) & (rows["frame"] < rows["frames"]), "a sprite with a frame that it lacks")
    require(scene, (rows["text"] >= -1) & (rows["text"] < len(texts)), "a sprite with a text that it lacks")
    require(scene, len(content.pages) <= MOST_PAGES, "an atlas of too many pages")
    return rows.copy()


def with_quads(snapshot: Snapshot, quads: Quads) -> Snapshot:
    bounds = snapshot.bounds if quads.bounds is None else quads.bounds
    if len(snapshot.draws):
        bounds = np.array([np.minimum(bounds[0], snapshot.bounds[0]), np.maximum(bounds[1], snapshot.bounds[1])])
    return snapshot._replace(quads=quads, bounds=bounds)


class Quilt:
    """Keeps the quads from one snapshot to the next, and works out again only what has changed."""

    def __init__(self, content: Content) -> None:
        self._cells = table(content.stored, "cells", CELL)
        self._texts = content.stored.meta["sprites"]["texts"]
        self._variables = list(map(variables_of, self._texts))
        self._values: list[list[str] | None] = [None] * len(self._texts)
        self._letters = [np.zeros((0, 3), np.float32)] * len(self._texts)
        self._hidden: np.ndarray | None = None
        self._indexed: np.ndarray | None = None
        self._last: Quads | None = None
        self._is_painted = False
        self._covered: tuple[Quads, np.ndarray, Quads] | None = None  # What `under` last took, and gave.

    def paint(
        self,
        rows: np.ndarray,
        slots: np.ndarray,
        frame: ArrayLike | None,
        alpha: ArrayLike | None,
        color: ArrayLike | None,
    ) -> None:
        """Changes `rows`. A slot with no sprite is passed over."""
        if rows is not self._indexed:
            self._indexed, self._row_of = rows, np.full(int(rows["node"].max(initial=0)) + 2, -1)
            self._row_of[rows["node"]] = np.arange(len(rows))
        found = self._row_of.take(slots, mode="clip")
        kept = found >= 0
        if frame is not None:
            rows["frame"][found[kept]] = np.broadcast_to(frame, found.shape)[kept] % rows["frames"][found[kept]]
        if alpha is not None:
            rows["alpha"][found[kept]] = np.broadcast_to(alpha, found.shape)[kept].clip(0, 1)
        if color is not None:
            rows["color"][found[kept], :3] = color
        self._is_painted = True

    def quads(
        self,
        rows: np.ndarray,
        hidden: np.ndarray,
        variables: Mapping[str, str],
        worlds: np.ndarray,
        moved: bool,
    ) -> Quads:
        """`hidden` marks slots, and is another array whenever anything has come, gone or hidden."""
        if self._reletter(variables) or hidden is not self._hidden:
            self._hidden, self._is_painted = hidden, True
            self._list(rows, np.flatnonzero(~hidden[rows["node"]]))
        if self._is_painted:
            self._ink(rows.take(self._owners))
        if self._last is None or self._is_painted or moved:
            self._last = self._placed(worlds)
        self._is_painted = False
        return self._last

    def under(self, quads: Quads, cover: np.ndarray) -> Quads:
        """With more on the screen, in front of them all."""
        if self._covered is None or self._covered[0] is not quads or self._covered[1] is not cover:
            origins = np.hstack((quads.origins, np.full((3, len(cover)), np.inf, np.float32)))
            self._covered = quads, cover, replace(quads, rows=np.concatenate((quads.rows, cover)), origins=origins)
        return self._covered[2]

    def _reletter(self, variables: Mapping[str, str]) -> bool:
        has_changed = False
        for number, ids in enumerate(self._variables):
            if (values := [variables.get(id, UNSET) for id in ids]) != self._values[number]:
                self._values[number], self._letters[number] = values, lettered(self._texts[number], variables)
                has_changed = True
        return has_changed

    def _list(self, rows: np.ndarray, shown: np.ndarray) -> None:
        """Gives each sprite one quad, and each text one for each glyph. Those in the world come first."""
        shown = shown[np.argsort(rows["anchor"][shown] != IN_WORLD, kind="stable")]
        texts = rows["text"][shown]
        self._owners = np.repeat(shown, np.array([*map(len, self._letters), 1])[texts])
        self._glyphs = np.zeros((len(self._owners), 3), np.float32)
        if letters := [self._letters[text] for text in texts[texts >= 0].tolist()]:
            self._glyphs[rows["text"][self._owners] >= 0] = np.concatenate(letters)
        self._nodes = rows["node"][self._owners].astype(np.intp)
        self._in_world = int((rows["anchor"][self._owners] == IN_WORLD).sum())

    def _ink(self, rows: np.ndarray) -> None:
        cells = self._cells.take(rows["first"] + rows["frame"] + self._glyphs[:, 0].astype(np.intp))
        self._lows = (rows["offset"] + rows["size"] * (self._glyphs[:, 1:] + cells["box"][:, :2])).T.copy()
        self._sizes = (rows["size"] * cells["box"][:, 2:]).T.copy()
        quads = self._painted = np.zeros(len(rows), QUAD)
        quads["anchor"], quads["color"] = rows["anchor"], rows["color"]
        quads["page"], quads["ink"], quads["rect"] = cells["page"], cells["ink"], cells["rect"]
        quads["color"][:, 3] *= rows["alpha"]

    def _placed(self, worlds: np.ndarray) -> Quads:
        x, y, _, origins = worlds.take(self._nodes, axis=0).transpose(2, 1, 0).copy()
        corners = origins + x * self._lows[0] + y * self._lows[1]
        across, up, quads = x * self._sizes[0], y * self._sizes[1], self._painted
        quads["corner"], quads["across"], quads["up"] = corners.T, across.T, up.T
        count, bounds = self._in_world, None
        if count:
            middles, halves = (corners + (across + up) / 2)[:, :count], (abs(across) + abs(up))[:, :count] / 2
            bounds = np.array([(middles - halves).min(axis=1), (middles + halves).max(axis=1)], float)
        return Quads(quads, origins, count, bounds)


def variables_of(text: Mapping[str, Any]) -> list[str]:
    return [each for line in text["lines"] for each in line if isinstance(each, str)]


def lettered(text: Mapping[str, Any], variables: Mapping[str, str]) -> np.ndarray:
    """A row for each glyph: its cell, and the pen's x and y in ems."""
    rows: list[tuple[float, float, float]] = []
    for number, line in enumerate(text["lines"]):
        letters = []
        for each in line:
            if isinstance(each, str):
                letters += [text["alphabet"].get(letter, _SPACE) for letter in variables.get(each, UNSET)]
            else:
                letters.append(each)
        x, y = -text["align"] * sum(advance for _, advance in letters), text["baseline"] - number * text["leading"]
        for cell, advance in letters:
            if cell >= 0:
                rows.append((cell, x, y))
            x += advance
    return np.array(rows, np.float32).reshape(-1, 3)
