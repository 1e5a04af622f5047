"""The rotations that actors state and that no field holds, for code that works out where one stands in the world."""

from ....engine.pack.bytecode import ONE
from . import Build, System


def system_of(build: Build) -> System | None:
    if "stated turns" not in build.reached:
        return None
    from ....scene.hierarchy import stated_turn

    starts, turns = {}, [0] * 9  # Row 0 is that of an actor which states none.
    for id in build.behaviour.cast:
        if turn := stated_turn(build.scene.module, build.scene.module.nodes[id]):
            starts[id] = {"stated_turn": [len(turns) // 9]}
            turns += [round(word * ONE) for axis in range(3) for word in turn[axis::4]]
    return System(fields={"stated_turn": [0]}, starts=starts, tables={"stated turns": turns})
