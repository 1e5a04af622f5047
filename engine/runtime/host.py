"""All that a game in a window is given from outside. It mirrors engine/web/host/host.js."""

import math
from collections.abc import Sequence

from ..pack.bytecode import ONE
from ..platform.window import Input
from .controls import MOUSE, Controls
from .logic.ports import HOVER, LANGUAGE, SCREEN, Words, language_words
from .logic.saved import SaveForm, values_of
from .logic.script import Line, Playback, Recording
from .logic.session import Session
from .saves import Saves

_STICK_STEPS = 128  # Finer steps would only record a thumb's tremor.
_AT_REST = 0.04  # No stick comes back to the very middle.


class Host:
    """A script plays beside the devices, and wins over them. With no `saves`, it also gives the save.

    A desktop has no services, so a request fails unless the script answers it.
    """

    def __init__(
        self, language: str = "en", saves: Saves | None = None, script: Sequence[Line] = (), records: bool = False
    ) -> None:
        self.recording: Recording | None = None  # Of the session that started last.
        self._language, self._saves, self.script, self._records = language, saves, script, records
        self._controls, self._input, self._playback = Controls(), Input(), Playback(script)
        self._answered = {line["reply"] for line in script if "reply" in line}
        self._size = self._told = (0, 0)

    def start(self, size: tuple[int, int]) -> dict[str, Words]:
        """What a new session knows before its first step."""
        self._size = self._told = size
        self._playback = Playback(self.script)
        start = {SCREEN: _screen(size), LANGUAGE: language_words(self._language)} | self._playback.start
        self.recording = Recording(start) if self._records else None
        return start

    def open_save(self, form: SaveForm) -> dict[str, int]:
        words = self._saves.open(form) if self._saves else self._playback.open_save(form)
        if self.recording:
            self.recording.add_save(values_of(words, form))
        return words

    def take(self, input: Input, size: tuple[int, int]) -> None:
        self._controls.take(input.changes)
        self._input, self._size = input, size

    def next(self, session: Session) -> dict[str, Words]:
        given: dict[str, Words] = dict.fromkeys(self._controls.next(session.inputs), ())
        if finger := self._controls.finger:
            given[MOUSE] = _place(finger)
        if self._input.hover and HOVER in session.inputs:
            given[HOVER] = _place(self._input.hover)
        for side, tilt in self._input.sticks.items():
            if math.hypot(*tilt) > _AT_REST:
                given[f"{side} stick"] = tuple(round(each * _STICK_STEPS) * ONE // _STICK_STEPS for each in tilt)
        if self._size != self._told and SCREEN not in self._playback.start:
            given[SCREEN], self._told = _screen(self._size), self._size
        given |= {id: (0, 0) for id, _ in session.requests if id not in self._answered}
        given |= self._playback.next(session)
        if self.recording:
            self.recording.add(session.steps, given)
        return given

    def follow(self, session: Session) -> None:
        """After each step."""
        if self._saves:
            self._saves.keep(session.saved)


def _screen(size: tuple[int, int]) -> Words:
    return (*size, 0, 0, 0, 0, 0)


def _place(point: tuple[float, float]) -> Words:
    return tuple(round(min(max(each, 0), 1) * ONE) for each in point)
