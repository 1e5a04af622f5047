"""Whether `me vault use` can bring an entry within limits. The answer comes from fitting it, and is kept."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from ....checkers.run import Run, Settings
from ....compiler.jobs.cache_keys import job_key
from ....project.editing import write_file
from ....project.source import EmptySource
from ....project.vault import Vault
from ....report.diagnostic import InputError
from ....specs.vault import Entry
from ...fit.rules import NO_FIT
from ..take import Wanted, taken
from .index import cache_part


class Fit(NamedTuple):
    cost: Mapping[str, int]
    changes: list[str]
    error: float


def fit_of(vault: Vault, entry: Entry, limits: Mapping[str, int], max_error: float) -> Fit | None:
    """None if it cannot be fitted. Raises `InputError` if that could not be found out."""
    key = job_key("fit", entry.files["main"], entry.name, json.dumps([limits, max_error], sort_keys=True))
    folder = cache_part(vault, "fits")
    if folder:
        with suppress(OSError, ValueError, TypeError):
            known = json.loads((folder / key).read_bytes())
            return None if known is None else Fit(*known)
    fit = _tried(vault, entry, limits, max_error)
    if folder:
        with suppress(InputError):
            write_file(folder / key, json.dumps(fit), key, durable=False)
    return fit


def _tried(vault: Vault, entry: Entry, limits: Mapping[str, int], max_error: float) -> Fit | None:
    alone = Run(EmptySource(vault.source.cwd), Settings())  # So that the answer holds for every project.
    try:
        with alone.closing_jobs():
            _, copy = taken(alone, vault, entry, Wanted(limits=limits, max_error=max_error))
    except InputError as error:
        if any(found.code == NO_FIT.code for found in error.diagnostics):
            return None
        raise
    is_within = all(copy.cost.get(measure, 0) <= limit for measure, limit in limits.items())
    return Fit(copy.cost, list(copy.changes), copy.error) if is_within else None
