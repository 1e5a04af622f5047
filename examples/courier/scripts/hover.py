"""Turns and bobs a thing, so that it catches the eye."""

from magicengine.script import Actor, sin, steps


class Hovering(Actor):
    rest: float = 0

    def start(self) -> None:
        self.rest = self.y

    def step(self) -> None:
        self.yaw = steps * 2 % 360
        self.y = self.rest + 0.12 * sin(steps * 3)
