"""The day by which waivers expire."""

from datetime import UTC, date, datetime

from ...specs.waivers import day_of
from .rules import BAD_TODAY


def clock_day() -> date:
    """In UTC, so that a waiver expires at one moment for a whole team."""
    return datetime.now(UTC).date()


def given_day(given: date | str | None) -> date | None:
    if given is None:
        return None
    if isinstance(given, date):
        return date(given.year, given.month, given.day)  # A datetime is a date too, but cannot be compared with one.
    if (day := day_of(str(given))) is None:
        raise BAD_TODAY.error(None, f"today cannot be `{str(given)[:60]}`", help="Write it like 2027-03-31.")
    return day
