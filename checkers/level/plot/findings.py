"""What the plan and the overlay say alike: each fault's number and figure, and what each region and point is."""

from ....report.diagnostic import Diagnostic
from ....scene.level.rules import UNDECIDED
from ...layout.plane import metres
from ...layout.plot import styles
from ...layout.plot.drawing import Style
from ...layout.plot.tags import Finding, numbered
from ..judgement import Judgement
from ..rules import CUT_OFF, LEAK, NO_FLOOR, TRAP

_WORDS = {TRAP.code: "trap", LEAK.code: "leak", NO_FLOOR.code: "no floor", UNDECIDED.code: "too close to tell"}
_WORDS[CUT_OFF.code] = "cut off"


def findings_of(judgement: Judgement) -> list[Finding]:
    return numbered(judgement.diagnostics, 1, measurement)


def measurement(fault: Diagnostic, with_limit: bool = False) -> str:
    """The limit is left to the list, since the figure needs a word to say what it is."""
    data = fault.data
    if data.get("cause") == "gate":
        return "never opens"
    if fault.code in _WORDS:
        return _WORDS[fault.code]
    cause = data.get("cause", "")
    if "slope" in data:
        return f"slope {data['slope']:.1f}°"
    if cause in ("jump", "void") and "rise" in data:
        is_high = data["rise"] > data["distance"] / 2
        return f"{metres(data['rise'])} up" if is_high else f"{metres(data['distance'])} across"
    length = data.get("width", data.get(cause))
    return cause if length is None else f"{cause} {metres(length)}"


def region_style(judgement: Judgement, region: int) -> tuple[Style, str]:
    """With its meaning."""
    if region in judgement.traps:
        return styles.TRAP, "trap: no way out"
    if region in judgement.reached:
        return styles.REACHED, "reached from the entry" if judgement.entry else "reached from a start"
    return (styles.OUT_OF_REACH, "out of reach") if judgement.reached else (styles.REACHED, "walkable")


def point_style(judgement: Judgement, name: str) -> tuple[Style, str]:
    if name == judgement.entry:
        return styles.ENTRY, "entry"
    return (styles.EXIT, "exit") if name in judgement.exits else (styles.POINT, "point")


def gate_style(opens: bool) -> tuple[Style, str]:
    return (styles.OPEN_GATE, "gate that can be opened") if opens else (styles.SHUT_GATE, "gate that stays shut")


LEGS = {"walk": styles.ROUTE, "drop": styles.DROP, "jump": styles.JUMP}
