from types import SimpleNamespace

import glfw

from magicengine.engine.platform.gamepads import read_pads
from magicengine.scene.behaviour.structure import KEYS


def pad(*buttons, **axes):
    """By GLFW's own names."""
    numbers = {getattr(glfw, f"GAMEPAD_BUTTON_{name}") for name in buttons}
    tilts = {getattr(glfw, f"GAMEPAD_AXIS_{name}"): tilt for name, tilt in axes.items()}
    at_rest = [0, 0, 0, 0, -1, -1]
    return SimpleNamespace(buttons=[n in numbers for n in range(15)], axes=[tilts.get(n, at_rest[n]) for n in range(6)])


def read(*pads):
    return read_pads(SimpleNamespace(JOYSTICK_LAST=glfw.JOYSTICK_LAST, get_gamepad_state=dict(enumerate(pads)).get))


def test_each_button_has_the_name_that_a_scene_uses():
    names = [name[15:] for name in vars(glfw) if name.startswith("GAMEPAD_BUTTON_")]
    names = set(names) - {"LAST", "GUIDE", "CROSS", "CIRCLE", "SQUARE", "TRIANGLE"}
    pads = {name: pad(name) for name in names} | {
        name: pad(**{name: 0.1}) for name in ("LEFT_TRIGGER", "RIGHT_TRIGGER")
    }
    keys = {name: f"pad_{name.removeprefix('DPAD_').lower()}" for name in pads}
    assert {name: read(each).held for name, each in pads.items()} == {name: {key} for name, key in keys.items()}
    assert set(keys.values()) == {key for key in KEYS if key.startswith("pad_")}


def test_pads_act_as_one():
    both = read(pad("A", LEFT_X=0.1, RIGHT_Y=-1), None, pad("B", "GUIDE", LEFT_Y=0.5))
    assert both == ({"pad_a", "pad_b"}, {"left": (0, -0.5), "right": (0, 1)})
