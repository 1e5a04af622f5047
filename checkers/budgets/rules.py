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
