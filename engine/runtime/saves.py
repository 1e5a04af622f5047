"""A game's save on a desktop. It mirrors engine/web/systems/saves.js, and docs/guides/saves.md describes the file."""

import json
import math
import time
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from ...project.editing import write_file
from ...report.diagnostic import Diagnostic, InputError, Place
from ..rules import DAMAGED_SAVE, NOT_SAVED
from .logic.saved import VERSION_ID, SaveForm, Value, as_word, restored, values_of

FORMAT = 1
_PAUSE = 1.0  # Seconds between writes, since a variable may change in every step.


class Saves:
    """It never stops the game. `path_of` gives the file for a save's name, and `warn` hears what goes wrong."""

    def __init__(self, path_of: Callable[[str | None], Path], warn: Callable[[Diagnostic], object]) -> None:
        self._path_of, self._warn = path_of, warn
        self._path: Path | None = None  # None until a save is open, and if it could not be read.
        self._variables: Mapping[str, tuple[str, int]] = {}
        self._written: dict[str, Value] = {}
        self._wanted: dict[str, Value] = {}
        self._next_write, self._has_failed = -math.inf, False

    def open(self, form: SaveForm) -> dict[str, int]:
        """The words that saved variables start as."""
        self.flush()
        self._path, self._variables, path = None, form.variables, self._path_of(form.name)
        try:
            words = restored(_values(self._read(path)), form)
        except InputError as error:  # To write now might replace a good save with a new game's.
            self._warn(NOT_SAVED.at(Place(str(path)), f"this game will not be saved: {error}"))
            return {}
        self._path = path
        self._written = self._wanted = values_of(words, form)
        return words

    def keep(self, values: Mapping[str, Value]) -> None:
        self._wanted = {id: values.get(id, value) for id, value in self._wanted.items()}
        if time.monotonic() >= self._next_write:
            self.flush()

    def flush(self) -> None:
        if self._path is None or self._wanted == self._written:
            return
        self._next_write = time.monotonic() + _PAUSE
        try:
            _write(self._path, self._merged(self._read(self._path)))
            self._written, self._has_failed = self._wanted, False
        except InputError as error:
            if not self._has_failed:
                self._warn(NOT_SAVED.at(Place(str(self._path)), f"the game was not saved: {error}"))
            self._has_failed = True

    def _merged(self, document: dict[str, Any]) -> dict[str, Any]:
        """It keeps what another run has saved meanwhile, and what only another version of the game knows."""
        stored, former = _values(document), document.get("former", {})
        changed = {id: value for id, value in self._wanted.items() if value != self._written.get(id)}
        for id in changed.keys() & stored.keys():
            if as_word(self._variables[id][0], stored[id]) is None:
                former[id] = stored[id]
        values = self._wanted | stored | changed
        version = values.pop(VERSION_ID)
        return {"format": FORMAT, "version": version, "values": values, "former": former}

    def _read(self, path: Path) -> dict[str, Any]:
        """A damaged save is set aside, and its backup takes its place."""
        if (data := _bytes_of(path)) is None:
            return {"format": FORMAT, "values": {}}
        if document := _parsed(data, path):
            return document
        aside = next(each for n in count(1) if not (each := _beside(path, f"damaged-{n}")).exists())
        backup = _parsed(_bytes_of(_beside(path, "backup")) or b"", path)
        write_file(aside, data, str(aside))
        _write(path, document := backup or {"format": FORMAT, "values": {}})
        outcome = "its backup was opened" if backup else "the game starts afresh"
        self._warn(DAMAGED_SAVE.at(Place(str(path)), f"the save is damaged, so it is now {aside.name}, and {outcome}"))
        return document


def _values(document: Mapping[str, Any]) -> dict[str, Value]:
    return document["values"] | ({VERSION_ID: document["version"]} if "version" in document else {})


def _bytes_of(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise NOT_SAVED.error(None, f"cannot read {path}: {error.strerror}") from error


def _parsed(data: bytes, path: Path) -> dict[str, Any] | None:
    """None if it is damaged."""
    try:
        document = json.loads(data)
        if document["format"] > FORMAT:
            raise NOT_SAVED.error(None, f"{path} was written by a newer MagicEngine")
        is_whole = all(map(math.isfinite, [*_values(document).values(), *document.get("former", {}).values()]))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return None
    return document if is_whole else None


def _write(path: Path, document: Mapping[str, Any]) -> None:
    text = json.dumps(document, indent=1) + "\n"
    write_file(path, text, str(path))
    write_file(backup := _beside(path, "backup"), text, str(backup), durable=False)


def _beside(path: Path, what: str) -> Path:
    return path.with_name(f"{path.stem}.{what}{path.suffix}")
