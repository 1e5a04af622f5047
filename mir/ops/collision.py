"""Colliders and characters, in three dimensions. docs/guides/characters.md describes them."""

from dataclasses import replace

from ..kinds import FRACTION, PATH, TEXT, Attr, Op, number, numbers, one_of, record, some

_NODES = some("a scene node", "place")
_LENGTH, _GAP = number(0.01, 1000), number(0, 1000)
_ANY_JUMP = record("", {"height": _LENGTH, "distance": _LENGTH})
_JUMP = replace(_ANY_JUMP, fits=lambda value: _ANY_JUMP.fits(value) and len(value) == 2)
_AGENT = record(
    "figures as in a level's rules, such as `{ radius=0.3, height=1.6, step=0.2, slope=45, drop=2, footing=0.05, "
    "jump={ height=1, distance=3 } }`",
    dict.fromkeys(("radius", "height"), _LENGTH)
    | dict.fromkeys(("step", "drop", "footing"), _GAP)
    | {"slope": number(0, 90), "jump": _JUMP},
)

OPS = (
    Op(
        "logic.collider",
        "collider",
        "Makes nodes solid, or makes them triggers. It covers all that is below them, down to the next collider.",
        {
            "node": Attr(_NODES, "The nodes that each get this collider. The default is the whole scene."),
            "kind": Attr(
                one_of("solid", "trigger", "none"),
                "A `solid` stops characters and rays. A `trigger` only senses. `none` leaves decoration out.",
                "solid",
                needs=("node",),
            ),
            "shape": Attr(
                one_of("mesh", "box", "sphere", "capsule", "cylinder"),
                "The default is a solid's own `mesh`, and a `box` for a trigger. Sizes default to what the node draws.",
                needs=("node",),
            ),
            "size": Attr(numbers("`[x, y, z]`, each", 3, low=0, high=10000), "The sides of a box.", needs=("node",)),
            "radius": Attr(_LENGTH, "Of a sphere, a capsule or a cylinder.", needs=("shape",)),
            "height": Attr(_GAP, "Of an upright capsule or cylinder, from end to end.", needs=("shape",)),
            "offset": Attr(
                numbers("`[x, y, z]`, each", 3, low=-10000, high=10000),
                "Its centre, in the node's space. The default is the centre of what the node draws.",
                needs=("node",),
            ),
        },
    ),
    Op(
        "logic.character",
        "character",
        "An upright cylinder that walks, climbs and jumps among colliders. Its node's origin is at its feet.",
        {
            "node": Attr(_NODES, "The nodes that each become a character.", required=True),
            "rules": Attr(PATH, "A level, or a file of layout rules, whose agent it is."),
            "agent": Attr(
                _AGENT | replace(TEXT, noun="a name in quotes"),
                "Its body and abilities, or with `rules`, which of the level's rules. The default is an adult's.",
            ),
            "speed": Attr(number(0.01, 1000), "Metres a second, at a full walk.", 4),
            "acceleration": Attr(number(0.01, 30000), "Metres a second that it gains or loses each second.", 40),
            "air_control": Attr(FRACTION, "The share of `acceleration` that it has in the air.", 0.5),
            "turn_speed": Attr(number(0, 30000), "Degrees a second at which its +Z turns to face its way.", 720),
            "gravity": Attr(
                number(0, 10000), "Only for an agent with no `jump`: otherwise its jump and `speed` decide it.", 20
            ),
        },
    ),
)
