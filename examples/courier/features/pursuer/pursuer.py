"""Guards the place where it starts."""

from enum import IntEnum, auto

from magicengine.script import Actor, Vec3, arrived, chase, dt, go_to, halt, scene

CATCH = 0.9  # How near it must come.


class Duty(IntEnum):
    AT_EASE = auto()
    WARNING = auto()
    CHASING = auto()
    RESTING = auto()
    RETURNING = auto()


class Pursuer(Actor):
    duty: Duty = Duty.AT_EASE
    duty_time: float = 0
    post: Vec3 = Vec3()

    def start(self) -> None:
        self.post = self.position

    def step(self) -> None:
        prey: Vec3 = scene.prey.position
        self.duty_time = min(self.duty_time + dt, 60)
        is_near = prey.distance_to(self.post) < scene.reach and abs(prey.y - self.y) < 1.5
        scene.noticed = scene.caught = False
        match self.duty:
            case Duty.AT_EASE | Duty.RETURNING if is_near:
                self.take_up(Duty.WARNING)
                scene.noticed = True
            case Duty.WARNING if self.duty_time > 0.5:
                self.take_up(Duty.CHASING)
            case Duty.CHASING if prey.distance_to(self.position) < CATCH:
                self.take_up(Duty.RESTING)
                scene.caught = True
            case Duty.CHASING if not is_near:
                self.take_up(Duty.RETURNING)
            case Duty.RESTING if self.duty_time > 2:
                self.take_up(Duty.RETURNING)
            case Duty.RETURNING if arrived(self):
                self.take_up(Duty.AT_EASE)

    def take_up(self, duty: Duty) -> None:
        self.duty, self.duty_time = duty, 0
        scene.is_at_ease = duty == Duty.AT_EASE
        scene.is_chasing = duty == Duty.CHASING
        scene.is_returning = duty == Duty.RETURNING
        halt(self)
        if scene.is_chasing:
            chase(self, scene.prey, 0.5)
        elif scene.is_returning:
            go_to(self, self.post, 0.3)
