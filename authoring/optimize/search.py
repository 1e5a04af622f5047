"""Which moves to keep. Each trial is a whole check, so moves are tried in sets, and never one by one."""

from bisect import bisect_left
from collections.abc import Sequence

from ...solver.impossible import shrunk
from .joins import COUNTS, joined
from .likeness import Likeness
from .materials import merges, opaques
from .reductions import reduced
from .trials import Move, SceneTrial, TrialRunner

_NOT_OF_MATERIALS = {"tri", "ms"}
_MOST_PRUNINGS = 12  # Trials, besides those of a bisection.


def search(runner: TrialRunner, first: SceneTrial) -> SceneTrial:
    """One that passes, or else the nearest. Moves that can hardly be seen come first, and only while it still fails."""
    best, likeness = first, Likeness()
    # A shader or an alpha channel goes only with its last user, and a merge may be waiting on an opaque.
    for kinds in ((merges,), (opaques, merges)):
        trial = best
        for kind in kinds:
            if not (trial.scene and trial.failing - _NOT_OF_MATERIALS):
                break
            if not (moves := list(kind(runner.workspace.source(), trial.scene, likeness))):
                break
            trial = runner.trial(*trial.moves, *moves)
        if trial.fits and trial.is_no_worse_than(best):
            best = trial
    best = _pruned(runner, joined(runner, best) if best.failing & COUNTS else best)
    return reduced(runner, best) if best.failing - COUNTS else best


def _pruned(runner: TrialRunner, best: SceneTrial) -> SceneTrial:
    """With as few changes of material as leave it no worse."""
    made = best.moves
    joins = [move for move in made if move.material is None]

    def trial_of(numbers: Sequence[int]) -> SceneTrial:
        return runner.trial(*_with_foundations(made, numbers), *joins)

    def suffices(numbers: Sequence[int]) -> bool:
        return trial_of(numbers).is_no_worse_than(best)

    changes = len(made) - len(joins)
    if not changes or suffices([]):
        return trial_of([])
    needed = changes
    if suffices(range(changes - 1)):
        needed = bisect_left(range(changes), True, lo=1, key=lambda count: suffices(range(count)))
    tries = iter(range(_MOST_PRUNINGS))

    def enough(numbers: list[int]) -> list[int] | None:
        return numbers if next(tries, None) is not None and suffices(numbers) else None

    return trial_of(shrunk(list(range(needed)), enough))


def _with_foundations(moves: Sequence[Move], numbers: Sequence[int]) -> list[Move]:
    """A later move may change the material that an earlier one made, or hand that to more nodes."""
    last = {moves[number].material: number for number in sorted(numbers)}
    return [move for number, move in enumerate(moves) if number <= last.get(move.material, -1)]
