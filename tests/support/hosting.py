"""Games that use a player's devices, saves and services, and the saves that both players are held to."""

import json

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.logic.script import Playback
from magicengine.engine.runtime.logic.session import Session
from support.logic import kept, logic

_KEYS = 'left=["a"], right=["d", "pad_right"], up=["w"], down=["s"]'
STEERED = (
    logic("move", "axis", f"{_KEYS}, stick=left, drag=stick, touch=[0, 0, 0.5, 1], reach=0.25"),
    logic("look", "axis", "drag=motion, touch=[0.5, 0, 1, 1]"),
    logic("jump", "input", 'keys=["space", "pad_a"]'),
    kept(tilt_x="fixed", tilt_y="fixed", walked="fixed", turned="fixed", taps="int", lifts="int", at_x="fixed"),
    logic("jumps", "var", "type=int, scope=saved"),
    logic(
        "steering",
        "machine",
        step=[
            "tilt_x = axis(move).x; tilt_y = axis(move).y; walked += tilt_x; turned += axis(look).x / 60",
            "if pointer_pressed() { taps += 1 }; if pointer_released() { lifts += 1 }; at_x = pointer().x",
            "if pressed(jump) { jumps += 1 }",
        ],
    ),
)


def asking(kind, key, attrs=""):
    """`key` asks it for 150. KIND_wins sums 1 and the reply for each success, and KIND_losses counts failures."""
    rules = [
        f"if pressed({kind}_key) {{ request({kind}, 150) }}",
        f"if succeeded({kind}) {{ {kind}_wins += 1 + reply({kind}) }}; if failed({kind}) {{ {kind}_losses += 1 }}",
    ]
    return (
        logic(kind, "service", ", ".join(filter(None, (f"kind={kind}", attrs))))
        + logic(f"{kind}_key", "input", f'keys=["{key}"]')
        + kept(**{f"{kind}_wins": "int", f"{kind}_losses": "int"})
        + logic(f"{kind}_rule", "machine", step=rules)
    )


def played(studio, script, steps, output="out"):
    """The session, and its digest after each step."""
    playback = Playback(script)
    with open_package(studio.root / output, output) as package:
        session = Session(package, 0, None, playback.start, playback.open_save)
        return session, [session.step(playback.next(session)) or session.digest() for _ in range(steps)]


def save(values, version=1, former=None):
    return {"format": 1, "version": version, "values": values, "former": former or {}}


VARIABLES = {"best": ("fixed", 65536), "coins": ("int", 0), "muted": ("bool", 0), "the version": ("int", 2)}
_FRESH, _OLD = {"best": 1, "coins": 7, "muted": False}, save({"coins": 3, "best": 2.5, "gone": 9})
_AFTER = save({"coins": 7, "best": 2.5, "gone": 9, "muted": False})
_DAMAGED = ["{", "null", "[]", '{"format": 1}', '{"format": 1, "values": []}', json.dumps(save({"coins": "3"})), "\0\0"]
_OPENED = {"best": 163840, "coins": 3, "the version": 1}
# What is stored, by the ending of its name; the words that open; what is stored once `coins` is 7; and the warnings.
SAVES = [
    ({}, {}, {"": save(_FRESH, 2), "backup": save(_FRESH, 2)}, 0),
    ({"backup": _OLD}, {}, {"": save(_FRESH, 2), "backup": save(_FRESH, 2)}, 0),  # The player has deleted the save.
    ({"": _OLD}, _OPENED, {"": _AFTER, "backup": _AFTER}, 0),
    (
        {"": save({"best": 3, "coins": 2.5, "muted": 4}, 5)},
        {"best": 196608, "the version": 5},
        dict.fromkeys(("", "backup"), save({"best": 3, "coins": 7, "muted": 4}, 5, {"coins": 2.5})),
        0,
    ),
    *(({"": text, "backup": _OLD}, _OPENED, {"": _AFTER, "backup": _AFTER, "damaged-1": text}, 1) for text in _DAMAGED),
    (
        {"": "{", "backup": "}", "damaged-1": "?"},
        {},
        {"": save(_FRESH, 2), "backup": save(_FRESH, 2), "damaged-1": "?", "damaged-2": "{"},
        1,
    ),
    ({"": {"format": 2}}, {}, {"": {"format": 2}}, 1),
]


def as_texts(stored):
    return {key: each if isinstance(each, str) else json.dumps(each) for key, each in stored.items()}


def as_read(texts, like):
    return {key: text if isinstance(like.get(key), str) else json.loads(text) for key, text in texts.items()}
