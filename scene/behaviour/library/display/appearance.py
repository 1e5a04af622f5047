"""What behaviour can change of how things look. The players watch these words, and show what has changed."""

from magicengine.script import *


class Painted(Actor):
    parent: Actor
    own_color: Vec3  # The players read these three together.
    own_intensity: float
    own_range: float
    own_tint: Vec3
    own_glow: Vec3
    held_by: Actor

    @public
    @property
    def color(self) -> Vec3:
        """Of a light, a sprite or a text: linear red, green and blue."""
        return self.own_color

    @color.setter
    def color(self, color: Vec3) -> None:
        self.own_color = color

    @public
    @property
    def intensity(self) -> float:
        """Of a light."""
        return self.own_intensity

    @intensity.setter
    def intensity(self, intensity: float) -> None:
        self.own_intensity = intensity

    @public
    @property
    def range(self) -> float:
        """Of a point or spot light, in metres. 0 is no limit."""
        return self.own_range

    @range.setter
    def range(self, metres: float) -> None:
        self.own_range = metres

    @public
    @property
    def tint(self) -> Vec3:
        """Multiplies the colour of a model, a part or a shape that states a `tint`."""
        return self.own_tint

    @tint.setter
    def tint(self, color: Vec3) -> None:
        self.own_tint = color

    @public
    @property
    def glow(self) -> Vec3:
        """Adds to the light that is given off by a model, a part or a shape that states a `glow`."""
        return self.own_glow

    @glow.setter
    def glow(self, color: Vec3) -> None:
        self.own_glow = color

    @public
    @property
    def holder(self) -> Actor:
        """What it is attached to, if anything."""
        return self.held_by


@node("material.parameter", "parameter {}")
class Parameter:
    color: Vec3


movable: list[Painted] = table("attachable")


@public
def set_parameter(parameter: Parameter, value: float) -> None:
    """Sets a `material.parameter` to a number, which is a grey."""
    parameter.color = Vec3(value, value, value)


@public
def set_parameter_color(parameter: Parameter, color: Vec3) -> None:
    """Sets a `material.parameter` to a colour."""
    parameter.color = color


def is_drawn_in(inner: Painted, outer: Painted) -> bool:
    while inner is not None and inner is not outer:
        inner = cast(Painted, inner.held_by if inner.held_by is not None else inner.parent)
    return inner is not None


@public
def attach(actor: Painted, to: Painted) -> None:
    """Draws an actor at another, such as a `part` that is a hand. To behaviour, it stays where it was."""
    if actor.alive and to.alive and not is_drawn_in(to, actor):
        actor.held_by = to


@public
def detach(actor: Painted) -> None:
    """Draws an actor in its own place again."""
    while actor is not None and actor.held_by is not None:
        actor.held_by = cast(Actor, 0)
        # Its own place may since have been attached to it. Then that lets go in turn.
        above = cast(Painted, actor.parent)
        if not is_drawn_in(above, actor):
            return
        while above.held_by is None:
            above = cast(Painted, above.parent)
        actor = above


def let_go() -> None:
    """Before a despawned holder's place is taken by another copy."""
    for actor in movable:
        if actor.held_by is not None and not (actor.alive and actor.held_by.alive):
            detach(actor)
