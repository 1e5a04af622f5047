"""The rules of waivers and baselines."""

from ...report.diagnostic import Rule

UNUSED = Rule(
    "waiver/unused",
    "A waiver matches no fault",
    "Either the fault is mended, and the waiver would let it come back unseen, or the waiver does not name it "
    "exactly. It is reported only by a run that could have met the fault: on all of the waiver's targets, with all of "
    "the content read.",
    severity="warning",
)
BAD_TODAY = Rule(
    "waiver/bad-today",
    "The date given for today is not one",
    "`--today` decides which waivers have expired. It takes the year, the month and the day, such as 2027-03-31.",
    unjudged=True,
)
MENDED = Rule(
    "baseline/mended",
    "A fault in the baseline is gone",
    "While its line stays, the fault can come back and pass. `me check --write-baseline` drops it.",
    severity="note",
)
IMPROVED = Rule(
    "baseline/improved",
    "A fault is smaller than the baseline records",
    "Until the new figure is recorded, the fault can grow back and pass. `me check --write-baseline` records it.",
    severity="note",
)
