"""The rules of behaviour."""

from ...report.diagnostic import Rule

SYNTAX = Rule(
    "logic/syntax",
    "A condition or an action cannot be parsed",
    "Separate statements with `;`, or write them as items of a list. The bodies of `if`, `while` and `for` go in "
    "braces. The logical operators are `and`, `or` and `not`.",
    unjudged=True,
)
UNKNOWN_NAME = Rule(
    "logic/unknown-name",
    "Behaviour names something that does not exist",
    "A name must be the id of a node in the same file, a local variable from `let` or `for`, or a built-in name. "
    "Each scene that uses a game-wide variable must declare it. An id with `-` in it is read as a subtraction.",
    unjudged=True,
)
TYPE = Rule(
    "logic/type",
    "A value is of the wrong type, or out of its range",
    "The only automatic conversion is from `int` to `fixed`. A `fixed` ranges from -32768 to just under 32768. "
    "Use `floor`, `ceil` or `round` to turn a `fixed` into an `int`.",
    unjudged=True,
)
INVALID = Rule(
    "logic/invalid",
    "The nodes of a behaviour cannot run together",
    "Each node is valid on its own, but the combination is not. Examples are a state machine with no initial "
    "state, a transition between two machines, a node with two bodies, and an action that runs itself.",
    unjudged=True,
)
TOO_LARGE = Rule(
    "logic/too-large",
    "A behaviour is past a limit of the compiler",
    "A scene may have at most 4,096 actors, counting every copy that its templates allow. Its code and its memory "
    "may each take a million words. Expressions and blocks may nest 40 deep, loops 8 deep and actions 8 deep.",
    unjudged=True,
)
FAR_IN_Z = Rule(
    "logic/far-in-z",
    "A flat body will meet something that is far away in z",
    "A `logic.body` is a box in x and y, so it stops or touches every other body at any depth. These two are drawn "
    "more than 2 m apart in z. In a 3D game, use `logic.collider` and `logic.character`. In a side view, take the "
    "body off the background.",
    severity="warning",
)
BURIED = Rule(
    "logic/buried",
    "A character starts inside a solid",
    "A character's origin is at its feet, and it climbs out of no more than its agent's `step`. A `shape.box` stands "
    "on its position, so the top of a floor is higher than that by its thickness.",
    severity="warning",
)
DENSE_SOLID = Rule(
    "logic/dense-solid",
    "A solid has so much detail that a character near it is slow",
    "A character is tried against every triangle near it, several times in each step. Give a detailed model a collider "
    "with a `shape`, or with `kind=none` if it is decoration.",
    severity="warning",
)
DISAGREE = Rule(
    "logic/disagree",
    "Two scenes declare the same game-wide variable differently",
    "Variables with `scope=game` and the same id are one variable, so every scene must give it the same `type` "
    "and the same starting `value`.",
    unjudged=True,
)
UNSUPPORTED = Rule(
    "logic/unsupported",
    "A script uses a part of Python that cannot be compiled",
    "A script is compiled to integer code with no heap, so that it runs alike everywhere. It has numbers, vectors, "
    "records, enums, lists of fixed length and functions, but no text, dictionaries, exceptions or recursion. What "
    "would not mean what it means in Python is refused too. The error's help says what to write instead.",
    unjudged=True,
)
