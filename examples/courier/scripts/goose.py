"""A goose is a pursuer with feathers. It is slower than the courier, but knows the way round everything."""

from courier import Courier

from magicengine.script import Actor, Vec3, animate, play, scene


def step(self: Actor) -> None:
    prey: Courier = scene.prey
    if scene.body__noticed or scene.body__caught:
        play(scene.honk, self)
    if scene.body__caught and not prey.is_cheering:
        prey.knock = (prey.position - self.position).flat().normalized() * 4 + Vec3(0, 5, 0)
    if scene.body__is_at_ease:
        animate(self, scene.pose_graze)
    elif scene.body__is_chasing:
        animate(self, scene.pose_charge)
    elif scene.body__is_returning:
        animate(self, scene.pose_waddle)
    else:
        animate(self, scene.pose_gloat)
