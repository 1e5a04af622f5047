"""Shared draws: the mildest `join` that meets the limits on counts, on as little of the scene as it takes."""

from collections.abc import Iterator
from itertools import count

from ...compiler.joins import LEVELS
from ...mir.ops import OPS
from ...report.agent import Change
from ..agent.loosenings import inherited
from .trials import Move, SceneTrial, TrialRunner

COUNTS = {"draw", "materials"}
_WORDS = {
    "copies": "copies of a mesh share a draw, and equal materials become one",
    "parts": "still parts with one material share a draw",
    True: "still parts share a draw and a material, if they differ only in colour",
}


def joined(runner: TrialRunner, start: SceneTrial) -> SceneTrial:
    """If none meets them, the nearest. It may take more memory, which a reduction can then win back."""
    best = start
    for move in _moves(start):
        if not best.failing & COUNTS:
            break
        trial = runner.trial(*start.moves, move)
        if trial.fits and _excess(trial) < _excess(best):
            best = trial
    return best


def _excess(trial: SceneTrial) -> tuple[int, float]:
    over = [error.data.get("use", 0) for error in trial.errors if error.data.get("resource") in COUNTS]
    return len(over), sum(over)


def _moves(start: SceneTrial) -> Iterator[Move]:
    """At each level, first the nodes that are over their own budgets, and then the scene. `join=false` is kept."""
    assert start.scene
    module = start.scene.module
    over = (
        fit.budget.accounts[account].node
        for fit in start.fits
        for account, resource in fit.solution.shortfall
        if resource == "draw"
    )
    over = (module.placement_of(id) for id in over if id)
    accounts = [module.nodes[id] for id in dict.fromkeys(over) if "join" in OPS[module.nodes[id].op].attrs]
    whole = next((node for node in module.nodes.values() if node.op == "batching"), None)
    everywhere = whole and whole.attrs["join"]
    names = (f"batching_{n}" if n > 1 else "batching" for n in count(1))
    new = next(name for name in names if name not in module.nodes)
    for level in LEVELS[1:]:
        milder = LEVELS[1 : LEVELS.index(level)]
        said = {node.id: inherited(module, node, "join") for node in accounts}
        own = [id for id, join in said.items() if (everywhere if join is None else join) in (None, *milder)]
        if own:
            yield Move(Change("join", tuple(own), _WORDS[level]), _raising(own, level))
        stated = [id for id, node in module.nodes.items() if node.attrs.get("join") in milder]
        stated = [id for id in stated if not module.is_placed(id)]
        if whole is None:
            edits = [{"add": new, "op": "batching", "attrs": {"join": level}}, *_raising(stated, level)]
            yield Move(Change("join", (new, *stated), _WORDS[level]), edits)
        elif stated:
            yield Move(Change("join", tuple(stated), _WORDS[level]), _raising(stated, level))


def _raising(ids: list[str], level: bool | str) -> list[dict[str, object]]:
    return [{"set": id, "attrs": {"join": level}} for id in ids]
