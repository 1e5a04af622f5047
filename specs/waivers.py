"""A spec's waivers, as written. What each rule asks of a waiver is the checker's to say."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from ..report.diagnostic import Diagnostic, InputError, Place
from .document import Table, Word, as_typed, words
from .rules import INVALID


@dataclass(frozen=True, eq=False)
class Waiver:
    table: Table
    rule: Word
    subject: tuple[Word, ...]
    level: str | None
    only_on: tuple[Word, ...]  # Targets, or in a layout, agents. With none, it holds on all.
    reason: str
    approver: str
    expires: date | None  # The last day on which it holds.

    @property
    def place(self) -> Place:
        return self.rule.place


def day_of(text: str) -> date | None:
    """Only `YYYY-MM-DD`, though newer Pythons read other spellings too."""
    with suppress(ValueError):
        return date.fromisoformat(text) if re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text) else None
    return None


def read_waivers(spec: Table) -> tuple[Waiver, ...]:
    tables = spec.get("waivers", ())
    if faults := [fault for table in tables for fault in _faults(table)]:
        raise InputError(*faults)
    return tuple(
        Waiver(
            table=table,
            rule=words(table, "rule")[0],
            subject=words(table, "subject"),
            level=as_typed(table["level"]) if "level" in table else None,
            only_on=words(table, "targets") + words(table, "agents"),
            reason=_one_line(table["reason"]),
            approver=_one_line(table["approver"]),
            expires=day_of(table.get("expires", "")),
        )
        for table in tables
    )


def _one_line(value: object) -> str:
    return " ".join(as_typed(value).split())


def _faults(table: Table) -> list[Diagnostic]:
    faults = [
        INVALID.at(table.place(key), f"`{key}` is empty") for key in ("reason", "approver") if not _one_line(table[key])
    ]
    if "expires" in table and day_of(table["expires"]) is None:
        message = f"`expires` has a bad value: `{table['expires']}` is not a day of the calendar"
        faults.append(INVALID.at(table.place("expires"), message, help="Write the year, the month, and then the day."))
    return faults
