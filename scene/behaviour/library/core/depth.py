"""What takes the place of `set_z` and `glide` in a scene whose actors have a third dimension."""

from magicengine.script import *

from ..primitives.records import END, RATE, SCENE, Record, fall_and_drift


@never_none
class Deep(Record):
    world_z: float
    vz: float
    driven: bool  # Another system moves it.


def set_z(a: Deep, z: float) -> None:
    dz = z - a.z
    a.z = z
    each: Deep
    for each in records(cast(int, a), cast(int, a) + a.span):
        each.world_z += dz


def glide() -> None:
    a: Deep
    for a in records(SCENE, END):
        if a.awake and not a.driven:
            if a.gravity or a.vx or a.vy:
                fall_and_drift(a)
            if a.vz:
                set_z(a, a.z + a.vz / RATE)
