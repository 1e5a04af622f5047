"""The rules of `me grow`."""

from ...report.diagnostic import Rule

GAP = Rule(
    "grow/gap",
    "The vault lacks a piece that a grammar requires",
    "No model in the vault has the tags or the name. It is an error if a rule must place the piece, and a warning if "
    "the place can do without it. Add a model with `me vault add`, or change what the grammar `requires`.",
    severity="warning",
)
BAD_PIECE = Rule(
    "grow/bad-piece",
    "A piece describes itself wrongly",
    "Its `properties` in the vault cannot be read, or it has no extent to be fitted by. Mend its sidecar and add it "
    "again, or state the key under the grammar's `requires`.",
    unjudged=True,
)
UNMET = Rule(
    "grow/unmet",
    "A rule of a grammar cannot be met",
    "The plot is too small for what the rule must put there. Other choices were tried first, for that plot and for "
    "those around it. Give the plot more room, lower a `count`, or give the rule a `min` and put it under `choose`.",
)
OVER = Rule(
    "grow/over-budget",
    "What a grammar must build is over its budget",
    "Grounds, fences, the fewest storeys and the least of each `count` are built first, and they alone cost too much. "
    "Raise the budget, use lighter pieces, or make the site smaller.",
)
ENDLESS = Rule(
    "grow/endless",
    "A grammar does not end",
    "Rules nest at most 120 deep, and a place takes at most 300,000 plots, panels and props. A rule that uses itself "
    "needs a `min`, and a `choose` with another way out.",
    unjudged=True,
)
COLLISION = Rule(
    "grow/collision",
    "Two things in a grown scene pass into each other",
    "Their triangles overlap by more than a centimetre, so the scene was not written. Either a piece is larger than "
    "its `size` says, or a node that was edited by hand is in the way of something that must be built. It is "
    "a warning if both are as someone left them.",
)
UNREACHABLE = Rule(
    "grow/unreachable",
    "The agent cannot walk to a door, or to a piece that is kept `clear`",
    "The scene was judged as a level, with no jumps and no drops, and was not written. The message says what stops "
    "the agent. A fence may need a `gate`, a doorway may be too narrow, or a door may face a wall.",
)
