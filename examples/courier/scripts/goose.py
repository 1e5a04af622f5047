"""A goose guards its patch. It is slower than the courier, but knows the way round everything."""

from enum import IntEnum, auto

from courier import Courier

from magicengine.script import Actor, Vec3, animate, arrived, chase, dt, go_to, halt, play, scene

PECK = 0.9  # How near it must come.


class Mood(IntEnum):
    GRAZING = auto()
    WARNING = auto()
    CHASING = auto()
    GLOATING = auto()
    RETURNING = auto()


class Goose(Actor):
    mood: Mood = Mood.GRAZING
    mood_time: float = 0
    nest: Vec3 = Vec3()

    def start(self) -> None:
        self.nest = self.position

    def step(self) -> None:
        prey: Courier = scene.prey
        self.mood_time = min(self.mood_time + dt, 60)
        is_near = prey.position.distance_to(self.nest) < scene.reach and abs(prey.y - self.y) < 1.5
        is_trespassing = is_near and not prey.is_cheering
        match self.mood:
            case Mood.GRAZING | Mood.RETURNING if is_trespassing:
                self.feel(Mood.WARNING)
            case Mood.WARNING if self.mood_time > 0.5:
                self.feel(Mood.CHASING)
            case Mood.CHASING if prey.position.distance_to(self.position) < PECK:
                prey.knock = (prey.position - self.position).flat().normalized() * 4 + Vec3(0, 5, 0)
                self.feel(Mood.GLOATING)
            case Mood.CHASING if not is_trespassing:
                self.feel(Mood.RETURNING)
            case Mood.GLOATING if self.mood_time > 2:
                self.feel(Mood.RETURNING)
            case Mood.RETURNING if arrived(self):
                self.feel(Mood.GRAZING)

    def feel(self, mood: Mood) -> None:
        self.mood, self.mood_time = mood, 0
        halt(self)
        match mood:
            case Mood.GRAZING:
                animate(self, scene.pose_graze)
            case Mood.CHASING:
                animate(self, scene.pose_charge)
                chase(self, scene.prey, 0.5)
            case Mood.RETURNING:
                animate(self, scene.pose_waddle)
                go_to(self, self.nest, 0.3)
            case _:
                animate(self, scene.pose_gloat)
                play(scene.honk, self)
