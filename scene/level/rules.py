"""The rules of reading a level, and of finding its floors."""

from ...report.diagnostic import Rule

UNDECIDED = Rule(
    "level/undecided",
    "A verdict turns on less than 5 mm, or the effort ran out",
    "A gap, step or jump is so near the agent's limit that a game's own physics could go either way. Make it a "
    "centimetre easier if the agent should pass, or a centimetre harder if it should not.",
    unjudged=True,
)
UNKNOWN_NODE = Rule(
    "level/unknown-node",
    "A name or glob matches no node",
    "A point, a gate or an entry of `ignore` names nodes by a glob, such as `coin*`, or by the end of their path, such "
    "as `Enemies/*`. Letter case counts. `me inspect --tree` lists a file's nodes.",
    unjudged=True,
)
UNKNOWN_SHAPE = Rule(
    "level/unknown-shape",
    "Some of a level's geometry cannot be read",
    "A wall that was left out could let a route through, so the level is not judged. Mend or bake the node that the "
    "message names, or if it is in nobody's way, add it to `ignore`.",
    unjudged=True,
)
TOO_LARGE = Rule(
    "level/too-large",
    "A level has too many triangles or nodes, or lies too far out",
    "A level may have 3,000,000 solid triangles and 1,000,000 nodes, within 1,000 km of the origin. Give it colliders, "
    "`ignore` its decoration, or check it in parts.",
    unjudged=True,
)
