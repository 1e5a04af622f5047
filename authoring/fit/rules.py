"""The rules of `me fit`."""

from ...report.diagnostic import Rule

NO_FIT = Rule(
    "fit/no-fit",
    "No changes bring the content within its limits",
    "`me fit` writes only what has passed the real check, so it wrote nothing. The report shows the nearest miss, and "
    "the limits that it still breaks. If a higher `--max-error` would do, it names one that it has tried. A contract's "
    "`extensions` allow more encodings. No change lowers a limit such as `bones`, `lights` or `extent`.",
)
NO_LIMITS = Rule(
    "fit/no-limits",
    "No contract or budget covers the content",
    "`me fit` takes its limits from the specs that `me check` would use. Run it in a project, or name a contract with "
    "`--contract`.",
    unjudged=True,
)
PROPOSED = Rule(
    "fit/proposed",
    "The content fits with changes that were not written",
    "With neither `-o` nor `--write`, `me fit` only proposes. What it measured is cached for the next run.",
    severity="note",
)
CONVERTED = Rule(
    "fit/converted",
    "A fitted model is in another format",
    "A model that has to change, and whose format cannot be written, becomes a GLB file. It was checked as if it still "
    "had its old name. Before you use it, correct the globs and the code that name the old file.",
    severity="note",
)
COUNTED_TWICE = Rule(
    "fit/counted-twice",
    "The fitted files are content of the contract too",
    "The contract's globs match both the sources and the folder that `me fit` wrote. `me fit` passes over its own "
    "output, but `me check` does not, since those files might ship. Exclude whichever copy does not.",
    severity="note",
)
EARLIER_FIT = Rule(
    "fit/earlier-fit",
    "A folder that `me fit` wrote is not fitted again",
    "Its files would count twice, and lose more each time. A folder is known by its `.me-fit.json`. To fit its files "
    "all the same, name it on the command line, or delete that record.",
    severity="note",
)
BAD_REQUEST = Rule(
    "fit/bad-request",
    "An argument of `me fit` is not valid",
    "`--max-error` is a percentage up to 100%, or a part of 1. `-o` names a folder, and cannot be given with "
    "`--write`.",
    unjudged=True,
)
