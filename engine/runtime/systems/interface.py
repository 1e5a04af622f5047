"""Shows the quads that a scene's own code paints for its interface. It mirrors engine/web/systems/interface.js."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...pack.bytecode import ONE
from ...pack.sprites import CELL, CENTER, PAINTED_WORDS, QUAD, ROUNDED_CELL
from ..validation import require, table


class Presenter:
    """It paints when a frame is drawn, so a step that nobody sees lays nothing out."""

    def __init__(self, director: Any, meta: Mapping[str, Any]) -> None:
        self._session, self._meta, self._compiled = director.session, meta, director.session.compiled
        self._scene = director.stage.content.stored
        self._cells = table(self._scene, "cells", CELL)
        self._words: list[int] = []
        self._quads = np.zeros(0, QUAD)
        self._is_stale = True
        director.stage.interface = self.quads

    def apply(self) -> None:
        self._is_stale = True

    def quads(self) -> np.ndarray:
        """The same array for as long as they look the same."""
        session, start = self._session, self._meta["quads"]
        if self._is_stale and session.compiled is self._compiled:
            self._is_stale = False
            session.run_entry(self._meta["paint"])
            words = list(session.memory[start : start + PAINTED_WORDS * session.memory[self._meta["count"]]])
            if words != self._words:
                self._words, self._quads = words, self._placed(np.array(words).reshape(-1, PAINTED_WORDS))
        return self._quads

    def _placed(self, words: np.ndarray) -> np.ndarray:
        numbers, values = words[:, 0].astype(int), words[:, 1:] / ONE
        require(self._scene, (numbers >= 0) & (numbers < len(self._cells)), "an interface with a cell that it lacks")
        cells, quads = self._cells.take(numbers), np.zeros(len(words), QUAD)
        origins, sizes, corners = values[:, :2], values[:, 2:4], values[:, 4:6]
        quads["corner"][:, :2] = origins + sizes * cells["box"][:, :2]
        quads["across"][:, 0], quads["up"][:, 1] = (sizes * cells["box"][:, 2:]).T
        quads["rect"] = np.where(numbers[:, None] == ROUNDED_CELL, np.hstack((corners, sizes)), cells["rect"])
        quads["anchor"], quads["page"], quads["ink"], quads["color"] = (
            CENTER,
            cells["page"],
            cells["ink"],
            values[:, 6:],
        )
        return quads
