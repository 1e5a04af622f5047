"""A player's devices, as what each step is given. It mirrors engine/web/shell/controls.js."""

import math
from collections.abc import Iterable, Mapping

from ..pack.bytecode import ONE
from ..platform.window import INTERRUPTION, Change, Input
from .logic.ports import HOVER, LANGUAGE, SCREEN, Words, language_words
from .logic.session import Session
from .logic.vm import Control

_MOST_WAITING = 5  # Changes of one source. While the game waits, older presses are forgotten, two changes at a time.
_MOUSE = "pointer 0"
_STICK_STEPS = 128  # Finer steps would only record a thumb's tremor.
_AT_REST = 0.04  # No stick comes back to the very middle.


class Controls:
    """Changes reach the game in order, and an input changes at most once a step, so no press or release is lost."""

    def __init__(self) -> None:
        self._sources: dict[str, Change] = {}  # How each was at the last step.
        self._waiting: list[Change] = []
        self._interruption: Change | None = None

    def take(self, changes: Iterable[Change]) -> None:
        for change in changes:
            if change.source == INTERRUPTION:
                # Everything comes up in the very step that tells of it, so that a game can tell this from letting go.
                self._sources, self._waiting, self._interruption = {}, [], change
                continue
            own = [index for index, each in enumerate(self._waiting) if each.source == change.source]
            if own and self._waiting[own[-1]].is_down == change.is_down:
                self._waiting[own[-1]] = change
                continue
            self._waiting.append(change)
            if len(own) == _MOST_WAITING:
                del self._waiting[own[1]], self._waiting[own[0]]

    def next(self, inputs: Mapping[str, Control]) -> set[str]:
        """Moves on by one step, and gives the ids of the inputs that are down in it."""
        if interruption := self._interruption:
            self._interruption = None
            return _held({INTERRUPTION: interruption}, inputs)
        held, changed = _held(self._sources, inputs), set[str]()
        while self._waiting:
            sources = self._sources | {self._waiting[0].source: self._waiting[0]}
            if changed & (changing := held ^ _held(sources, inputs)):
                break
            self._sources, held, changed = sources, held ^ changing, changed | changing
            del self._waiting[0]
        return held


def _held(sources: Mapping[str, Change], inputs: Mapping[str, Control]) -> set[str]:
    down = [each for each in sources.values() if each.is_down]
    return {id for id, control in inputs.items() if any(_holds(each, control) for each in down)}


def _holds(change: Change, control: Control) -> bool:
    if change.at is None or not control.touch:
        return change.source in control.keys
    # Areas that share an edge share no point, and the screen's far edge is still on it.
    (left, top, right, bottom), (x, y) = control.touch, (min(max(each, 0), 1 - 1e-9) for each in change.at)
    return left <= x < right and top <= y < bottom


class Devices:
    """A window's keys, mouse, gamepads and size. A desktop has no services, so each request fails."""

    def __init__(self, size: tuple[int, int], language: str) -> None:
        self.size, self._language = size, language
        self._controls, self._input, self._told = Controls(), Input(), size

    def start(self) -> dict[str, Words]:
        """What a new session knows before its first step."""
        self._told = self.size
        return {SCREEN: _screen(self.size), LANGUAGE: language_words(self._language)}

    def take(self, input: Input) -> None:
        self._controls.take(input.changes)
        self._input = input

    def next(self, session: Session) -> dict[str, Words]:
        given: dict[str, Words] = dict.fromkeys(self._controls.next(session.inputs), ())
        if finger := self._controls.finger:
            given[_MOUSE] = _place(finger)
        if self._input.hover and HOVER in session.inputs:
            given[HOVER] = _place(self._input.hover)
        for side, tilt in self._input.sticks.items():
            if math.hypot(*tilt) > _AT_REST:
                given[f"{side} stick"] = tuple(round(each * _STICK_STEPS) * ONE // _STICK_STEPS for each in tilt)
        if self.size != self._told:
            given[SCREEN], self._told = _screen(self.size), self.size
        return given


def _screen(size: tuple[int, int]) -> Words:
    return (*size, 0, 0, 0, 0, 0)


def _place(point: tuple[float, float]) -> Words:
    return tuple(round(min(max(each, 0), 1) * ONE) for each in point)
