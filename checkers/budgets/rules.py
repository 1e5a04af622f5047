"""The rules of budgets."""

from ...report.diagnostic import Rule

OVER = Rule(
    "budget/over",
    "An account needs more than it may have",
    "An account's need is its own cost plus what each child holds: the child's need, or what it refuses to lend if "
    "that is more. The need may pass the limit by at most `borrow`, and the root cannot borrow. Cut the cost, raise "
    "the limit or `borrow`, or let a child `lend` more.",
)
OVER_ALLOCATED = Rule(
    "budget/over-allocated",
    "Children's limits add up to more than their parent's",
    "That is allowed, like an airline overbooking: the budget is met while the children leave enough unused. But "
    "each of them can keep to its own limit and still break the parent's.",
    severity="warning",
)
REPLACES_TOTAL = Rule(
    "budget/replaces-total",
    "A budget allows more than its contract's total",
    "A budget's own `limits` come before the contract's `total`, which only fills in those left out. Delete the "
    "budget's limit to use the contract's.",
    severity="warning",
)
CONFLICT = Rule(
    "budget/conflict",
    "No choice of options keeps to these limits together",
    "The limits named cannot all hold, even with every other limit lifted, so one of them must rise or its content "
    "must shrink. The `budget/over` errors beside it are those of the nearest miss: the choices whose overruns, each "
    "as a part of its cap, add up to least.",
    severity="note",
)
NO_CHOICE = Rule(
    "budget/no-choice",
    "The options rule each other out",
    "What the options need, require and exclude leaves some account with none to take, so no limit is to blame. "
    "Most often every option of an account needs a capability that the target lacks: add a plain one with a `loss`.",
)
UNDECIDED = Rule(
    "budget/undecided",
    "The search ran out of effort",
    "No choice of options was found to fit, and none was shown not to. Effort counts work and not time, so the same "
    "run ends the same way on any machine. Raise `--effort`, and keep the result with `--write-lock`.",
    unjudged=True,
)
STALE_LOCK = Rule(
    "budget/stale-lock",
    "The lock no longer fits its budget",
    "The budget or its content changed since `me check --write-lock`. The check went on with new choices, which are "
    "not kept until you write the lock again. `--strict` turns this warning into an error.",
    severity="warning",
)
BETTER_CHOICE = Rule(
    "budget/better-choice",
    "The locked choices give up more than they need to",
    "A lock is kept for as long as it meets the budget, so that one edit does not reshuffle a level. When you want "
    "the better choices, delete the lock's entry and write it again.",
    severity="note",
)
