"""A crate is heard when it is struck, and sinks in the sea."""

from magicengine.script import Actor, despawn, play, scene, time


def step(self: Actor) -> None:
    if self.impact > 1.5 and time > 1:
        play(scene.knock, self, min(self.impact / 5, 1))
    if self.y < -4:
        despawn(self)
