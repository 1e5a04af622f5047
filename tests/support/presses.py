"""Presses between steps, and the inputs that each step has down. The window and the browser are held to both."""

from collections import namedtuple

Press = namedtuple("Press", "input at hold")


def held_at(presses, step):
    return {press.input for press in presses if press.at <= step < press.at + press.hold}


INPUTS = {
    "L": {"keys": ["a"], "touch": [0, 0, 0.5, 1]},
    "R": {"keys": ["d", "right"], "touch": [0.5, 0, 1, 1]},
    "I": {"keys": ["interruption"], "touch": None},
}


def _tap(source, at=()):
    return [[source, list(at)], [source, None]]


_DOWN, _UP = _tap("a")
_AWAY = ["interruption", []]
# A source is a key's name or a finger's number. None is up; a finger is down at its place, and a key at [].
STEPS = [
    ([_DOWN, _UP, _DOWN, _UP], "L"), ([], ""), ([], "L"), ([], ""),  # Two taps.
    ([_DOWN, _DOWN], "L"), ([_DOWN], "L"), ([_UP, _DOWN], ""), ([], "L"), ([_UP, _UP], ""),  # Repeats are no presses.
    ([["d", []], ["right", []]], "R"), ([["d", None]], "R"), ([["right", None]], ""),
    ([[1, [0.1, 0.5]], [2, [1, 1]]], "LR"), ([[1, [0.5, 0.5]]], "R"), ([[1, None], [2, None]], ""),
    ([_DOWN, _UP] * 50, "L"), ([], ""), ([], "L"), ([], ""), ([], ""),
    (_tap("d"), "R"), (_tap(1, (0.8, 0.3)), ""), ([], "R"), ([], ""),  # A click just after a key is a second press.
    (_tap("d") + _tap("right"), "R"), ([], ""), ([], "R"), ([], ""),
    ([_DOWN, ["d", []], _UP, ["d", None]], "LR"), ([], ""),  # A chord stays one,
    (_tap("d") + _tap("a"), "R"), ([], "L"), ([], ""),  # and one tap after another keeps its turn.
    (_tap("q") * 2 + _tap("a"), "L"), ([], ""),  # A key that the game has no use for delays nothing.
    ([_DOWN, [1, [1, 1]]], "LR"), ([_AWAY], "I"), ([], ""), ([_UP], ""),  # An interruption lifts all in its own step,
    ([*_tap("d") * 2, _AWAY, _AWAY, _DOWN], "I"), ([], "L"), ([_UP], ""),  # and only presses after it count.
]  # fmt: skip
