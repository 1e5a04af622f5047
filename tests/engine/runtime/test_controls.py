from magicengine.engine.platform.window import Change
from magicengine.engine.runtime.controls import Controls
from magicengine.engine.runtime.logic.vm import Control
from support.presses import INPUTS, STEPS


def test_no_press_or_release_between_steps_is_lost():
    controls, inputs, seen = Controls(), {id: Control(**control) for id, control in INPUTS.items()}, []
    for events, _ in STEPS:
        controls.take(Change(str(source), at is not None, tuple(at) if at else None) for source, at in events)
        seen.append("".join(sorted(controls.next(inputs))))
    assert seen == [held for _, held in STEPS]
