"""The critic's rules."""

from ...report.diagnostic import Rule

DIFFERS = Rule(
    "style/differs",
    "A frame does not look like its style",
    "One of the style's measures is further outside its range than its `tolerance` allows. The message says which "
    "way, where in the frame, and which nodes are drawn there. `me style check -o FILE.png` shows the places. A "
    "measure that the style lists as `advisory` gives a warning.",
)
OPINION = Rule(
    "style/opinion",
    "What a vision model thinks of a frame",
    "`me style check --model` asks for it. It is advice: it never changes the score or the exit status, and neither "
    "does a model that cannot be reached.",
    severity="note",
)
NOTHING_TO_JUDGE = Rule(
    "style/nothing-to-judge",
    "There is no style, or no frame",
    "`me style check` needs a style, and a scene or a picture. Name them, or give a style `scenes`. A picture must "
    "be at least 16 pixels a side, and must not be all transparent.",
    unjudged=True,
)
BAD_OUTPUT = Rule(
    "style/bad-output",
    "The output has the wrong suffix",
    "`me style measure` writes a `.yaml` file, and `me style check` a `.png`.",
    unjudged=True,
)
