"""What `me repair` can come to."""

from ....report.diagnostic import Rule

PROPOSED = Rule(
    "repair/proposed",
    "A layout fails, and a repair is ready",
    "The file has not been changed. With the diff applied, the layout passes the full check for every agent. "
    "Apply the diff with `--write`, or with `git apply`.",
)
IMPOSSIBLE = Rule(
    "repair/impossible",
    "No move of the furniture can make a layout pass",
    "An object is too large for its room, or some faults remain even with every movable object removed. Those come "
    "from the building, or from objects that are `fixed`. Fix what the report lists by hand, then run `me repair` "
    "again for the rest.",
)
NOT_FOUND = Rule(
    "repair/not-found",
    "No repair was found",
    "The search tries the most likely objects and places, up to a fixed amount of work, so a repair may still "
    "exist. Remove an object, take `fixed` off an object, or fix some of the faults by hand. Then run `me repair` "
    "again.",
)
CHANGED = Rule(
    "repair/changed",
    "A layout changed while it was being repaired",
    "The repair was made for the earlier version of the file, and writing it would lose the newer edit. Run `me "
    "repair` again.",
    unjudged=True,
)
