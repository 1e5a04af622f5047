"""The animation graph. A pose gives the parts of one model a position, a rotation and a scale at each moment."""

from ..kinds import FLAG, FRACTION, NUMBER, PATH, TEXT, Attr, Input, Op, list_of, node, number, some, whole
from ..model import Name, Node

_STEERED = ("anim.player", "anim.layer", "anim.blend_space", "anim.event")
_VARIABLE = node("a `fixed` variable", "variable")
_SECONDS = number(0, 500)
_SPEED = Attr(number(-100, 100) | _VARIABLE, "Multiplies the speed of every clip in it.", 1)
_FADE = Attr(_SECONDS, "The seconds that a crossfade takes, unless behaviour gives another time.", 0.2)
_PART = TEXT | whole()
_POSES = Input("poses", ("pose",), repeats=True)

OPS = (
    Op(
        "anim.clip",
        "pose",
        "One of a model's animations. It plays from the start of the scene, or when a player or a layer turns to it.",
        {
            "asset": Attr(PATH, "A glTF or FBX model.", required=True),
            "clip": Attr(TEXT | whole(), "Its name, or its index among the clips that move a part.", 0),
            "speed": Attr(NUMBER | _VARIABLE, "0 pauses the clip, and a negative speed plays it backwards.", 1),
            "offset": Attr(NUMBER, "Seconds into the clip at which it starts.", 0),
            "loop": Attr(FLAG, "Whether it starts again, or stays at its end.", True),
        },
    ),
    Op(
        "anim.blend",
        "pose",
        "A pose between two others of the same model.",
        {"weight": Attr(FRACTION | _VARIABLE, "0 gives `a`, and 1 gives `b`.", 0.5)},
        (Input("a", ("pose",)), Input("b", ("pose",))),
    ),
    Op(
        "anim.blend_space",
        "pose",
        "Poses along a line, such as idle, walk and run by speed. It blends the two on either side of `by`.",
        {
            "at": Attr(list_of("a list of numbers", number(-16000, 16000)), "For each pose, rising.", required=True),
            "by": Attr(number(-16000, 16000) | _VARIABLE, "The point of the line to show.", 0),
            "sync": Attr(FLAG, "Keeps looping clips in step, so that their feet land together.", True),
            "speed": _SPEED,
        },
        (_POSES,),
    ),
    Op(
        "anim.player",
        "pose",
        "One of its poses at a time. Behaviour chooses which, and it crossfades.",
        {
            "autoplay": Attr(FLAG, "Whether its first pose plays at once, or waits at its start.", True),
            "fade": _FADE,
            "speed": _SPEED,
        },
        (_POSES,),
    ),
    Op(
        "anim.layer",
        "pose",
        "Plays one of its poses, or none, over some bones of the pose below. A clip that ends fades out.",
        {
            "bones": Attr(
                _PART | list_of("a list of them", _PART),
                "Parts by name or index, each with all under it. The default is the parts that its poses move.",
            ),
            "weight": Attr(FRACTION | _VARIABLE, "How much of it shows while it plays.", 1),
            "autoplay": Attr(FLAG, "Whether its first pose plays at once.", False),
            "fade": _FADE,
        },
        (Input("below", ("pose",)), _POSES),
    ),
    Op(
        "anim.event",
        "event",
        "Moments in clips, such as footfalls, that behaviour can wait for.",
        {
            "clip": Attr(some("an `anim.clip`", "pose"), "The clips that it is in.", required=True),
            "at": Attr(_SECONDS | list_of("a list of them", _SECONDS), "Seconds into each.", excludes=("phase",)),
            "phase": Attr(FRACTION | list_of("a list of them", FRACTION), "In place of `at`: fractions of each."),
        },
    ),
)


def needs_behaviour(node: Node) -> bool:
    """Whether it is an animation node that only behaviour can run, or that reads a variable."""
    if not node.op.startswith("anim."):
        return False
    return node.op in _STEERED or any(isinstance(value, Name) for value in node.attrs.values())
