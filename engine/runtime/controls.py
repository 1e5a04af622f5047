"""Keys, buttons and the mouse, as the inputs that each step has down. It mirrors engine/web/shell/controls.js."""

from collections.abc import Iterable, Mapping

from ..platform.window import FINGER, INTERRUPTION, Change
from .logic.ports import POINTERS
from .logic.vm import Control

_MOST_WAITING = 5  # Changes of one source. While the game waits, older presses are forgotten, two changes at a time.
MOUSE = POINTERS[0]


class Controls:
    """Changes reach the game in order, and an input changes at most once a step, so no press or release is lost."""

    def __init__(self) -> None:
        self._sources: dict[str, Change] = {}  # How each was at the last step.
        self._waiting: list[Change] = []
        self._interruption: Change | None = None

    @property
    def finger(self) -> tuple[float, float] | None:
        """Where it was in the last step, if it was down."""
        change = self._sources.get(FINGER)
        return change.at if change and change.is_down else None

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
    held = {id for id, control in inputs.items() if any(_holds(each, control) for each in down)}
    return held | {MOUSE for each in down if each.source == FINGER and MOUSE in inputs}


def _holds(change: Change, control: Control) -> bool:
    if change.at is None or not control.touch:
        return change.source in control.keys
    # Areas that share an edge share no point, and the screen's far edge is still on it.
    (left, top, right, bottom), (x, y) = control.touch, (min(max(each, 0), 1 - 1e-9) for each in change.at)
    return left <= x < right and top <= y < bottom
