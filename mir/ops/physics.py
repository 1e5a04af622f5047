"""Rigid bodies and joints. docs/guides/physics.md says how they behave."""

from ..kinds import FLAG, Attr, Op, node, number, numbers, one_of, some

_POINT = numbers("`[x, y, z]`, each", 3, low=-10000, high=10000)
_FORCE = number(0, 10**9)

OPS = (
    Op(
        "logic.rigid_body",
        "rigid body",
        "Makes a node fall, tumble and collide. Its shape is that of its `logic.collider`, or else the convex hull of "
        "what it draws.",
        {
            "node": Attr(
                some("a scene node", "place"), "Each becomes one body, with all that is in it.", required=True
            ),
            "mass": Attr(number(0.01, 10000), "In kilograms.", 10),
            "gravity": Attr(number(-10000, 10000), "Metres a second that its `vy` loses each second.", 9.81),
            "friction": Attr(
                number(0, 10), "0 is ice. A contact has the lesser of its two, and a solid has no limit.", 0.6
            ),
            "bounce": Attr(number(0, 1), "The share of its speed that a bounce keeps. A contact has the greater.", 0),
            "drag": Attr(number(0, 1000), "How fast it slows: at 1, it keeps about a third of its speed a second.", 0),
            "spin_drag": Attr(number(0, 1000), "The same for its spin. A ball needs some, to stop rolling.", 0.1),
            "upright": Attr(FLAG, "Whether it never tips, and turns only about Y.", False),
        },
    ),
    Op(
        "logic.joint",
        "joint",
        "Holds a rigid body to another, to any other node, or to the world, as they stand in the scene.",
        {
            "kind": Attr(
                one_of("fixed", "hinge", "slider", "ball", "rope", "spring"), "What motion it leaves.", required=True
            ),
            "node": Attr(node("a scene node", "place"), "A rigid body.", required=True),
            "to": Attr(
                node("a scene node", "place"),
                "Another rigid body, or any node, which it then follows. The default is the world.",
            ),
            "at": Attr(_POINT, "Where it holds `node`, in that node's own space.", (0, 0, 0)),
            "axis": Attr(_POINT, "What a hinge turns about or a slider runs along, in the same space.", (0, 1, 0)),
            "end": Attr(
                _POINT, "The other end of a rope or a spring, in the space of `to`. The default is its origin."
            ),
            "limits": Attr(
                numbers("`[low, high]`, each", 2, low=-10000, high=10000),
                "How far a hinge may turn from its start, in degrees, or a slider may run, in metres.",
            ),
            "length": Attr(number(0, 10000), "Of a rope, or of a spring at rest. The default is as it starts."),
            "stiffness": Attr(_FORCE, "A spring's newtons for each metre that it is stretched.", 200),
            "damping": Attr(_FORCE, "A spring's newtons for each metre a second.", 10),
            "motor": Attr(
                _FORCE, "Gives a hinge a motor of so many newton-metres, or a slider one of so many newtons."
            ),
            "speed": Attr(
                number(-10000, 10000), "What the motor aims at, in degrees or metres a second.", 0, needs=("motor",)
            ),
            "collide": Attr(FLAG, "Whether the two still collide. The default is `true` for a rope or a spring."),
        },
    ),
)
