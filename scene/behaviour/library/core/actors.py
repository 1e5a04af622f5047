"""An actor's fields as vectors."""

from magicengine.script import *

from ..collision.frames import position_in_world


@public
class Placed(Actor):
    @property
    def position(self) -> Vec3:
        """`x`, `y` and `z`."""
        return Vec3(self.x, self.y, self.z)

    @position.setter
    def position(self, to: Vec3) -> None:
        self.x, self.y, self.z = to

    @property
    def world_position(self) -> Vec3:
        """Where it is in the world, however its ancestors are turned and scaled."""
        return position_in_world(self)

    @property
    def velocity(self) -> Vec3:
        """`vx`, `vy` and `vz`."""
        return Vec3(self.vx, self.vy, self.vz)

    @velocity.setter
    def velocity(self, to: Vec3) -> None:
        self.vx, self.vy, self.vz = to

    @property
    def forward(self) -> Vec3:
        """Where `yaw` turns +Z, which a glTF model faces."""
        return Vec3(sin(self.yaw), 0, cos(self.yaw))


def placed(copy: Actor, position: Vec3) -> Actor:
    """For `spawn`."""
    copy.position = position
    return copy
