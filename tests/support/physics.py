"""Scenes with rigid bodies, and where their actors are as they play."""

import numpy as np
from scipy.spatial.transform import Rotation

from magicengine.engine.pack.bytecode import ONE
from support.logic import logic
from support.scenes import box, node

SOLIDS = node("solids", "logic.collider")
FLOOR = box("floor", "size=[400, 1, 400], position=[0, -1, 0]") + SOLIDS


def body(id, place="", matter="", op="shape.box"):
    return node(id, op, place) + logic(f"{id}_body", "rigid_body", ", ".join(filter(None, (f"node={id}", matter))))


def joint(id, kind, attrs):
    return logic(id, "joint", f"kind={kind}, {attrs}")


def doing(id, step="", **scripts):
    """A machine that the node `id` runs."""
    return logic(f"{id}_does", "machine", f"node={id}", **({"step": step} if step else {}), **scripts)


class Film:
    """The memory of a session after each of its steps."""

    def __init__(self, session, steps):
        self.compiled, frames = session.compiled, [list(session.memory)]
        for _ in range(steps):
            session.step()
            frames.append(session.memory[: self.compiled.state_words])
        self.frames = np.array([frame[: len(frames[-1])] for frame in frames])
        names = session.package.get(f"scene/{session.scene}").array("names").tobytes().decode()
        self.names = names.split("\n")

    def address(self, id, copy=0):
        return [actor.address for actor in self.compiled.actors if self.names[actor.row] == id][copy]

    def path(self, id, copy=0):
        """Its position in its parent, at each step."""
        at = self.address(id, copy)
        return self.frames[:, at : at + 3] / ONE

    def turns(self, id, copy=0):
        at = self.address(id, copy) + self.compiled.stored.meta["tilt"] + 1
        return Rotation.from_quat(self.frames[:, at : at + 4])

    def values(self, id):
        variable = next(each for each in self.compiled.variables if each.id == id)
        return self.frames[:, variable.address] / (ONE if variable.type == "fixed" else 1)
