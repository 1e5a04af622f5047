"""The rotations that actors state and that no field holds, for code that works out where one stands in the world."""

from . import Build, System


def system_of(build: Build) -> System | None:
    if "stated turns" not in build.reached:
        return None
    from ..baked_solids import stated_turn

    starts, turns = {}, [0] * 9  # Row 0 is that of an actor which states none.
    for id in build.behaviour.cast:
        if turn := stated_turn(build.scene, id):
            starts[id] = {"stated_turn": [len(turns) // 9]}
            turns += turn
    return System(fields={"stated_turn": [0]}, starts=starts, tables={"stated turns": turns})
