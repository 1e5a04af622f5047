"""Turns the lines of an input script into what each step is given, and back. It mirrors engine/web/logic/script.js."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ...pack.bytecode import ONE
from .ports import HOVER, LANGUAGE, POINTERS, SCREEN, Words, language_words
from .saved import VERSION_ID, SaveForm, Value, restored
from .session import Session

Line = Mapping[str, Any]  # As specs/input_script.py checks it.


class Playback:
    """Of one session, from its first step. It stands in for the host's services and for the save too."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.start: dict[str, Words] = {}  # What is known before the first step.
        self.save: dict[str, Value] = {}
        self._answers: dict[str, Line] = {}
        self._active: list[Line] = []
        timed: list[Line] = []
        for line in lines:
            if "at" in line:
                timed.append(line)
            elif "after" in line:
                self._answers[line["reply"]] = line
            elif "save" in line:
                self.save |= line["save"] | ({VERSION_ID: line["version"]} if "version" in line else {})
            else:
                self.start[port_of(line)] = _words(line, 0)
        self._coming = sorted(timed, key=lambda line: line["at"])[::-1]
        self._owed: dict[str, Line] = {}

    def open_save(self, form: SaveForm) -> dict[str, int]:
        return restored(self.save, form)

    def next(self, session: Session) -> dict[str, Words]:
        """Where lines overlap, the one that began last wins."""
        step = session.steps
        for id, _ in session.requests:
            if answer := self._answers.get(id):
                self._owed[id] = {**answer, "at": step - 1 + answer["after"]}
        while self._coming and self._coming[-1]["at"] <= step:
            self._active.append(self._coming.pop())
        self._active = [line for line in self._active if step < line["at"] + line.get("hold", 1)]
        due = [line for line in self._owed.values() if line["at"] == step]
        return {port_of(line): _words(line, step - line["at"]) for line in (*self._active, *due)}


def port_of(line: Line) -> str:
    if "pointer" in line:
        return POINTERS[line.get("finger", 0)]
    if "stick" in line:
        return f"{line['stick']} stick"
    for key, port in (("hover", HOVER), ("screen", SCREEN), ("language", LANGUAGE)):
        if key in line:
            return port
    return node_of(line) or ""


def node_of(line: Line) -> str | None:
    """The id that a line names, if it names one."""
    return line.get("input") or line.get("axis") or line.get("reply")


def _words(line: Line, age: int) -> Words:
    if "input" in line:
        return ()
    if "screen" in line:
        return tuple(map(int, (*line["screen"], *line.get("safe", (0, 0, 0, 0)), line.get("touch", False))))
    if "language" in line:
        return language_words(line["language"])
    if "reply" in line:
        return int(line.get("ok", True)), int(line.get("value", 0))
    first = line.get("pointer") or line.get("hover") or line["value"]
    ends = zip(_pair(first), _pair(line.get("to", first)), strict=True)
    return tuple(start + (end - start) * age // max(line["hold"] - 1, 1) for start, end in ends)


def _pair(value: float | list[float]) -> list[int]:
    return [math.floor(each * ONE + 0.5) for each in (value if isinstance(value, list) else (value, 0))]


class Recording:
    """What one session was given by a player's devices, as the lines that play it again."""

    def __init__(self, start: Mapping[str, Words]) -> None:
        self.lines = [_line(port, words) for port, words in start.items()]
        self._last: dict[str, tuple[Words, dict[str, Any]]] = {}

    def add(self, step: int, given: Mapping[str, Words]) -> None:
        before, self._last = self._last, {}
        for port, words in sorted(given.items()):
            old_words, line = before.get(port, (None, {}))
            if old_words == words and "hold" in line:
                line["hold"] += 1
            else:
                line = _line(port, words) | {"at": step}
                if line.keys().isdisjoint(("screen", "language", "reply")):
                    line["hold"] = 1
                self.lines.append(line)
            self._last[port] = words, line

    def add_save(self, values: Mapping[str, Value]) -> None:
        line = {"save": {id: value for id, value in values.items() if id != VERSION_ID}}
        self.lines.insert(0, line | ({"version": values[VERSION_ID]} if VERSION_ID in values else {}))


def _line(port: str, words: Words) -> dict[str, Any]:
    first, _, second = port.partition(" ")
    point = [round(word / ONE, 5) for word in words]  # Five decimals tell any two words apart.
    if not words:
        return {"input": port}
    if port == SCREEN:
        return {"screen": list(words[:2]), "safe": list(words[2:6]), "touch": bool(words[6])}
    if port == LANGUAGE:
        return {"language": "-".join(word.to_bytes(4, "little").rstrip(b"\0").decode() for word in words)}
    if port == HOVER:
        return {"hover": point}
    if second == "stick":
        return {"stick": first, "value": point}
    if second:
        return {"pointer": point, "finger": int(second)}
    return {"reply": port, "ok": bool(words[0]), "value": words[1]}
