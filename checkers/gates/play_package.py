"""Plays a package with an input script, in a process of its own, and prints how it went."""

import json
import sys
from pathlib import Path
from typing import Any

from ...engine.pack.package import open_package
from ...engine.runtime.logic.saved import VERSION_ID
from ...engine.runtime.logic.script import Playback, node_of
from ...engine.runtime.logic.session import Session
from ...report.diagnostic import InputError, Place
from ...report.words import suggestion
from ...specs.gate_language import read_expression
from .expressions import is_true, why_not


def main() -> None:
    try:
        print(json.dumps(_play(json.load(sys.stdin))))
    except InputError as error:
        sys.exit(str(error))


def _play(order: dict[str, Any]) -> dict[str, Any]:
    texts = (order["terminal"], *order["invariants"])
    terminal, *invariants = (read_expression(text, order["fields"], Place("")) for text in texts)
    playback, breaches = Playback(order["script"]), {}
    with open_package(Path(order["folder"]), order["name"]) as package:
        session = Session(package, order["seed"], order["scene"], playback.start, playback.open_save)
        inputs: set[str] = set()
        while True:
            snapshot = session.snapshot()
            inputs.update(session.inputs)
            for index, invariant in enumerate(invariants):
                if index not in breaches and (why := why_not(invariant, snapshot)):
                    breaches[index] = f"{why}, after step {session.steps:,}"
            if session.ended or session.steps >= order["steps"] or is_true(terminal, snapshot):
                break
            session.step(playback.next(session))
        named = {id for line in order["script"] if (id := node_of(line))}
        saved = playback.save.keys() - {VERSION_ID}
        advice = _unheard("input", named, inputs) or _unheard("saved variable", saved, set(session.saved))
        return {"snapshot": snapshot, "digest": session.digest(), "breaches": list(breaches.items()), "advice": advice}


def _unheard(noun: str, pressed: set[str], inputs: set[str]) -> str | None:
    """It is no fault, since a run may end before the scene that has it. But it may be why a cell is false."""
    name = min(pressed - inputs, default=None)
    ids = [id for id in inputs if " " not in id]  # The others are the engine's own.
    return name and f"No scene that was played has the {noun} `{name}`. {suggestion(name, ids)}"
