"""Every connected gamepad, as one. It mirrors engine/web/host/gamepads.js."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

# In the order of GLFW's standard mapping, and named as on an Xbox pad. The system keeps the guide button.
_BUTTONS = (
    *("a", "b", "x", "y", "left_bumper", "right_bumper", "back", "start", None),
    *("left_thumb", "right_thumb", "up", "right", "down", "left"),
)


class Pad(NamedTuple):
    held: frozenset[str]
    sticks: Mapping[str, tuple[float, float]]  # Up is +y.


def read_pads(glfw: Any) -> Pad:
    """A stick is that of the pad on which it tilts furthest."""
    held, sticks = set[str](), dict[str, tuple[float, float]]()
    for state in filter(None, map(glfw.get_gamepad_state, range(glfw.JOYSTICK_LAST + 1))):
        held.update(f"pad_{name}" for name, is_down in zip(_BUTTONS, state.buttons, strict=True) if name and is_down)
        for index, side in enumerate(("left", "right")):
            if state.axes[4 + index] > 0:  # A trigger goes from -1 to 1.
                held.add(f"pad_{side}_trigger")
            tilt = state.axes[2 * index], -state.axes[2 * index + 1]
            sticks[side] = max(sticks.get(side, tilt), tilt, key=lambda each: math.hypot(*each))
    return Pad(frozenset(held), sticks)
