"""Why a budget cannot be met: the few caps that collide, and the choices that come nearest."""

from collections.abc import Callable
from typing import TypeVar

from .books import Books, overruns, settle
from .problem import Cap, Choices, Pick, Problem
from .question import Engine, Question

T = TypeVar("T")
_MENUS_TIGHTENED_PER_EFFORT = 2  # With more, some choices are nearly always a hair closer, and too hard to find.
_PICKS_SEARCHED_PER_EFFORT = 10_000  # To shrink a conflict, over all the questions that it asks.


def shrunk(core: list[T], refute: Callable[[list[T]], list[T] | None]) -> list[T]:
    """Deletes members while `refute` still finds a core among the rest. It tries halves first, then single members."""
    needed: list[T] = []
    chunk = len(core)
    while core:
        chunk = max(1, min(chunk, len(core) // 2))
        if (smaller := refute(needed + core[chunk:])) is not None:
            kept = set(smaller)
            core = [member for member in core[chunk:] if member in kept]
        elif chunk > 1:
            chunk //= 4
        else:
            needed, core = [*needed, core[0]], core[1:]
    return needed


def conflict(problem: Problem, engine: Engine, core: list[Cap], effort: int) -> tuple[list[Cap], bool]:
    """Caps that cannot hold together, and whether each was shown to be needed."""
    undecided, asked = 0, 0
    most_asked = max(4, effort * _PICKS_SEARCHED_PER_EFFORT // len(problem.picks))

    def refute(caps: list[Cap]) -> list[Cap] | None:
        nonlocal undecided, asked
        if undecided > effort // 25 or asked >= most_asked:  # Each undecided one cost a full search.
            undecided += 1
            return None
        answer = engine(Question(dict.fromkeys(caps, 0), effort, any_will_do=True))
        undecided, asked = undecided + (not answer.is_decided), asked + 1
        return answer.core

    # The root goes first, so that where an account is hopeless on its own, it is the one named.
    caps = shrunk(sorted(core, key=lambda cap: cap.account), refute)
    return caps, not undecided


def nearest_miss(problem: Problem, engine: Engine, allowed: Choices, effort: int) -> tuple[Choices, bool]:
    """The choices whose overruns, each as a part of its cap, add up to least.

    Also whether it is proven that no others are as close on every cap and closer on one. The least sum proves that.
    """
    sizes = _sizes(settle(problem, allowed))
    whole = 100 * max(sizes.values())
    question = Question({}, effort, {cap: whole // size for cap, size in sizes.items()}, start=allowed)
    answer = engine(question)
    nearest = allowed if answer.choices is None else answer.choices
    is_proven = question.score(problem, nearest) == answer.bound
    if not is_proven and len(problem.menus) <= effort * _MENUS_TIGHTENED_PER_EFFORT:
        nearest, is_proven = _tightened(problem, engine, nearest, effort)
    as_near = Question(_raised(problem, nearest), -(-effort // 10), start=nearest)
    finest = engine(as_near).choices  # It may give up less.
    return nearest if finest is None else finest, is_proven


def _tightened(problem: Problem, engine: Engine, nearest: Choices, effort: int) -> tuple[Choices, bool]:
    """Asks for one unit less on each broken cap in turn. A sum in floating point cannot tell a byte from none."""
    proven: set[Cap] = set()  # The other caps only get tighter, so a proof stays good.
    raised = _raised(problem, nearest)
    for _ in range(effort // 5):
        cap = next((cap for cap, over in raised.items() if over and cap not in proven), None)
        if cap is None:
            break
        answer = engine(Question(raised | {cap: raised[cap] - 1}, effort, any_will_do=True))
        if answer.choices is not None:
            nearest, raised = answer.choices, _raised(problem, answer.choices)
        elif answer.core is not None:
            proven.add(cap)
        else:
            break
    return nearest, all(cap in proven for cap, over in raised.items() if over)


def _raised(problem: Problem, choices: Choices) -> dict[Cap, int]:
    """How far each cap must rise for these choices to fit."""
    return dict.fromkeys(problem.caps, 0) | overruns(settle(problem, choices))


def _sizes(books: Books) -> dict[Cap, int]:
    return {
        Cap(account, resource): terms.cap or book.need[account] or 1
        for resource, book in books.items()
        for account, terms in book.terms.items()
    }


def untangle(problem: Problem, wished: Choices, effort: int) -> tuple[Choices | None, list[Pick]]:
    """Allowed choices, whatever they cost. If there are none, the fewest options whose conditions leave none.

    Neither, if the effort ran out.
    """
    from .exact import Prover
    from .rule import condition, one_of

    options = {pick: problem.option(pick) for pick in problem.picks}
    bound = {pick: o for pick, o in options.items() if o.requires or o.excludes or not o.available}
    involved = sorted({p.account for pick, o in bound.items() for p in (pick, *o.requires, *o.excludes)})
    switches = {pick: f"binds.{pick.account}.{pick.option}" for pick in bound}
    lines = [line for account in involved for line in one_of(problem, account)]
    lines += [f"(declare-const {s} Bool) (assert (=> {s} {condition(problem, pick)}))" for pick, s in switches.items()]
    prover = Prover("\n".join(lines), effort * (1 + len(bound) // 100))

    def refute(picks: list[Pick]) -> list[Pick] | None:
        if prover.check(switches[pick] for pick in picks) is not False:
            return None
        core = prover.core()
        return [pick for pick in picks if switches[pick] in core]

    if prover.check(switches.values()):
        return {**wished, **prover.choices(problem)}, []
    return None, shrunk(refute(list(switches)) or [], refute)
