"""Ranks every entry by how alike it is, and keeps the first that can be used."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import numpy as np

from ....assets.arrays import Array
from ....checkers.contracts.licences import allowed_licences, is_under
from ....checkers.run import Run
from ....project.vault import Vault, folded
from ....report.diagnostic import Diagnostic, InputError, Place
from ....report.findings import Findings
from ....report.vault import MatchResult
from ....report.words import counted, listed
from ....specs.licences import LicenceError, canonical
from ....specs.measures import MEASURES
from ....specs.quantities import QuantityError
from ....specs.vault import COSTS, FITTED, Kind
from .encoder import chosen_encoder
from .index import Index, index_of
from .rules import BAD_SEARCH, BY_WORDS, LEFT_OUT, NO_MATCH

_LONGEST = 1_000  # Characters of a query.
_WORDS = 0.3  # The share of a score that words have, beside meaning.
_RELATED = 0.3  # The cosine below which a meaning is no match by itself.
_SLACK = 1e-4  # Metres.


@dataclass(frozen=True)
class Query:
    words: str = ""
    like: Path | None = None
    limits: Mapping[str, int | str] = field(default_factory=dict)
    size: Sequence[float] | None = None  # A box that it must fit in, in metres.
    as_is: bool = False
    max_error: float = 0.04
    type: str | None = None
    tags: Sequence[str] = ()
    licences: Sequence[str] = ()
    by_words: bool = False
    top: int = 10


def search(run: Run, vault: Vault, query: Query) -> Findings:
    findings = Findings()
    with findings.guard():
        limits = _checked(query)
        if not vault.source.is_folder(vault.folder):
            name = vault.source.name(vault.folder)
            advice = "`me vault add` makes one, and `--vault` or ME_VAULT names another."
            raise BAD_SEARCH.error(Place(name), f"there is no vault at {name}", help=advice)
        index = index_of(vault, run.progress)
        findings += index.faults
        scores = np.where(_wanted(index, query), _scores(run, index, query, findings), 0)
        if allowed := _allowed(run, query):
            is_licensed = index.having("licence", lambda each: is_under(each, allowed))
            barred = [index.row(row).name for row in best_rows(scores, query.top) if not is_licensed[row]]
            if barred and not query.licences:
                message, advice = f"no contract allows the licence of {listed(barred, 'or')}", "`--licence` finds it."
                findings.diagnostics.append(LEFT_OUT.at(None, message, subjects=barred, help=advice))
            scores *= is_licensed
        findings += _matches(index, scores, query, limits)
        if not findings.results:
            among = counted(len(index), "entry", "entries")
            findings.diagnostics.append(NO_MATCH.at(None, f"no match among {among}"))
    return findings


def _checked(query: Query) -> dict[str, int]:
    """Gives its limits as numbers. Raises `InputError`."""
    if len(query.words) > _LONGEST:
        raise BAD_SEARCH.error(None, f"the query is longer than {_LONGEST:,} characters")
    if query.top < 1:
        raise BAD_SEARCH.error(None, "`--top` must be at least 1")
    if query.size is not None and not (len(query.size) == 3 and all(side > 0 for side in query.size)):
        raise BAD_SEARCH.error(None, "`--size` takes three lengths above 0, such as 2,1,0.9")
    if query.type and query.type not in get_args(Kind):
        raise BAD_SEARCH.error(None, f"`--type` takes {listed(get_args(Kind), 'or')}, not `{query.type}`")
    limits = {}
    for measure, amount in query.limits.items():
        if measure not in COSTS:
            message = f"a search can limit {listed(COSTS)}, but not `{measure}`"
            raise BAD_SEARCH.error(None, message, help="`--size` limits the extent. `me vault use` takes any measure.")
        try:
            limits[measure] = MEASURES[measure].dimension.limit(amount)
        except QuantityError as error:
            raise BAD_SEARCH.error(None, f"in the limit of `{measure}`, {error}") from None
    return limits


def _scores(run: Run, index: Index, query: Query, findings: Findings) -> Array:
    """Up to 1, and 0 for what is not alike. With nothing to be like, every entry is."""
    scores = _by_text(run, index, query, findings) if query.words.strip() else None
    if query.like:
        from .looks import looks_of_file

        views = looks_of_file(run, query.like)
        looks = (index.looks(run.progress) @ views.T).max(axis=1)
        return looks if scores is None else np.where(scores > 0, (scores + looks.clip(0)) / 2, 0)
    return np.ones(len(index), np.float32) if scores is None else scores


def _by_text(run: Run, index: Index, query: Query, findings: Findings) -> Array:
    scores = words = index.postings.scores(query.words)
    try:
        if not query.by_words:
            encoder = chosen_encoder()
            meaning = index.meanings(encoder, run.progress) @ encoder.encode([query.words])[0]
            scores = (_WORDS * words + (1 - _WORDS) * meaning.clip(0)) * ((words > 0) | (meaning >= _RELATED))
    except InputError as error:
        if error.diagnostics[0].code != BY_WORDS.code:
            raise
        findings.diagnostics += error.diagnostics
    scores = np.minimum(scores, 0.999)
    scores[index.named(query.words.strip())] = 1
    return scores


def _wanted(index: Index, query: Query) -> Array:
    """The rows that have the tags, the kind and the size."""
    wanted = np.ones(len(index), bool)
    for tag in query.tags:
        wanted &= index.having("tag", folded(tag).__eq__)
    if query.type:
        wanted &= index.having("kind", query.type.__eq__)
    if query.size:
        extents = index.figures[len(COSTS) :]
        wanted &= _is_inside(extents, query.size) | _is_inside(extents[::-1], query.size)
    return wanted


def _allowed(run: Run, query: Query) -> list[set[str]]:
    """The query's licences, or else each contract's. Empty if any will do."""
    try:
        if query.licences:
            return [set(map(canonical, query.licences))]
    except LicenceError as error:
        raise BAD_SEARCH.error(None, f"a licence {error}", help=error.help) from None
    return allowed_licences(run)


def _is_inside(extents: Array, size: Sequence[float]) -> Array:
    return np.asarray((extents <= np.reshape(size, (3, 1)) + _SLACK).all(axis=0))


def best_rows(scores: Array, count: int) -> list[int]:
    """The rows of the highest scores above 0. Of two that are equal as they are shown, the first row wins."""
    if len(scores) > count:
        # Every sixteenth score gives a floor that the best are above, for a sixteenth of the work.
        sample = scores[:: 16 if len(scores) > 160 * count else 1]
        rows = np.flatnonzero(scores > max(0, np.partition(sample, -count)[-count] - 0.001))
    else:
        rows = np.flatnonzero(scores > 0)
    return rows[np.argsort(-scores[rows].round(3), kind="stable")[:count]].tolist()


def _matches(index: Index, scores: Array, query: Query, limits: Mapping[str, int]) -> Findings:
    """A fit takes seconds, so only the `top` most alike of those that need one are tried."""
    is_over = np.zeros(len(scores), bool)
    for measure, limit in limits.items():
        is_over |= index.figures[COSTS.index(measure)] > limit
    over = best_rows(scores * is_over, query.top + 1) if limits else []
    rows = sorted(best_rows(scores * ~is_over, query.top) + over, key=lambda row: (-scores[row].round(3), row))
    findings, left_out, is_cut_short = Findings(), list[str](), False
    for row in rows:
        if len(findings.results) == query.top:
            break
        if row in over[query.top :]:
            is_cut_short = True
            continue
        with findings.guard():
            if match := _match(index, row, float(scores[row].round(3)), query, limits):
                findings.results.append(match)
            else:
                left_out.append(index.row(row).name)
    findings.diagnostics += _left_out(left_out, is_cut_short, query)
    return findings


def _match(index: Index, row: int, score: float, query: Query, limits: Mapping[str, int]) -> MatchResult | None:
    vault, entry, fit = index.vault, index.row(row), None
    if any(entry.cost.get(measure, 0) > limit for measure, limit in limits.items()):
        if query.as_is or entry.kind not in FITTED:
            return None
        from .fitting import fit_of

        if (fit := fit_of(vault, index.entry(row), limits, query.max_error)) is None:
            return None
    return MatchResult(
        name=entry.name,
        type=entry.kind,
        score=round(score, 3),
        tags=tuple(entry.tags),
        description=entry.description,
        licence=entry.licence,
        cost=dict(entry.cost),
        extent=(entry.extent[0], entry.extent[1], entry.extent[2]) if entry.extent else None,
        thumbnail=vault.source.name(vault.path(entry.thumbnail)) if entry.thumbnail else None,
        turned=bool(query.size and not _is_inside(np.reshape(entry.extent or (), (3, 1)), query.size)[0]),
        fitted_cost=fit.cost if fit else None,
        changes=tuple(fit.changes) if fit else (),
        error=fit.error if fit else 0.0,
    )


def _left_out(names: Sequence[str], is_cut_short: bool, query: Query) -> Iterator[Diagnostic]:
    if names and query.as_is:
        message = f"over the limits: {listed(names)}{', and others' if is_cut_short else ''}"
        yield LEFT_OUT.at(None, message, subjects=names, help="Without `--as-is`, a fit of each is tried.")
    elif names:
        message = f"`me fit` cannot bring {listed(names, 'or')} within the limits"
        yield LEFT_OUT.at(None, message, subjects=names, help="`--max-error` lets a fit lose more.")
    if is_cut_short and not query.as_is:
        message = f"a fit was tried for only the {query.top:,} most alike of the entries that are over the limits"
        yield LEFT_OUT.at(None, message, help="`--top` tries more.")
