"""Characters that find their own way, and cameras that follow."""

from ..kinds import FLAG, Attr, Op, node, number, numbers, some

OPS = (
    Op(
        "logic.walker",
        "walker",
        "Lets characters find their own way, over the floors that their agent can walk.",
        {
            "node": Attr(some("a scene node", "place"), "Each needs a `logic.character`.", required=True),
            "still": Attr(
                some("a scene node", "place"),
                "Nodes that logic can move or hide, and that paths should take to stay where they start.",
            ),
            "keep_apart": Attr(FLAG, "Whether they make room for other walkers.", True),
        },
    ),
    Op(
        "logic.camera",
        "rig",
        "Makes the scene's camera follow a node, orbit it, and stay out of walls.",
        {
            "target": Attr(node("a scene node", "place"), "What it follows at first.", required=True),
            "offset": Attr(
                numbers("`[right, up, back]`, each", 3, low=-100, high=100),
                "From the target's origin to the point that it looks at. It turns with the camera.",
                (0, 1.2, 0),
            ),
            "distance": Attr(number(0, 1000), "From that point, in metres, when nothing is in the way.", 6),
            "yaw": Attr(number(-360, 360), "Degrees about +Y. At 0 it looks along -Z.", 0),
            "tilt": Attr(number(-89, 89), "How far it looks down, in degrees.", 20),
            "tilt_range": Attr(
                numbers("`[least, most]`, each", 2, low=-89, high=89), "How far `orbit` may tilt it.", (-20, 75)
            ),
            "orbit": Attr(node("a `logic.axis`", "axis"), "Turns the view: right looks right, and up looks up."),
            "orbit_speed": Attr(
                numbers("`[across, up]`, each", 2, low=-3600, high=3600),
                "Degrees a second with that axis at its end. A negative speed inverts it.",
                (180, 100),
            ),
            "smoothing": Attr(number(0, 10), "The seconds by which it trails a target that moves steadily.", 0.12),
            "swing": Attr(number(0, 1), "How readily it comes round behind a target that moves across its view.", 0),
            "radius": Attr(number(0, 10), "How far it keeps from solids. With 0, it passes through them.", 0.2),
        },
    ),
)
