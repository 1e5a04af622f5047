"""How the courier runs, jumps, falls in and gets up again."""

from dataclasses import replace

from magicengine.script import (
    Actor,
    Vec3,
    animate,
    axis,
    burst_at,
    camera_relative,
    dt,
    finished,
    happened,
    jump,
    play,
    pressed,
    raycast,
    scene,
    walk,
)

GRACE = 0.12  # A jump may come so many seconds after the edge, or before the landing.
MARGIN = 0.8  # Of floor, all round a place that is safe to be put back in.
DOWN = Vec3(0, -1, 0)


class Courier(Actor):
    knock: Vec3 = Vec3()  # Whatever bumps into it sets this.
    is_stumbling: bool = False
    is_cheering: bool = False
    since_floor: float = 0
    since_press: float = 1
    under_water: float = 0
    safe_place: Vec3 = Vec3()

    def start(self) -> None:
        self.safe_place = self.position

    def step(self) -> None:
        if self.y < scene.lowest:
            self.sink()
            return
        if self.knock != Vec3():
            self.velocity, self.knock, self.is_stumbling = self.knock, Vec3(), True
            animate(self, scene.pose_stumble, 0.05)
            play(scene.sound_hurt)
        if self.is_cheering:
            animate(self, scene.pose_cheer)
        elif self.is_stumbling:
            self.is_stumbling = not finished(self, scene.pose_stumble)
        else:
            self.run()
            self.show()

    def run(self) -> None:
        way = camera_relative(axis(scene.steer))
        walk(self, way.x, way.z)
        self.since_floor = 0 if self.grounded else self.since_floor + dt
        self.since_press = 0 if pressed(scene.jump) else min(self.since_press + dt, 1)
        if self.since_floor < GRACE and self.since_press < GRACE:
            jump(self)
            play(scene.sound_jump)
            self.since_floor = self.since_press = GRACE

    def show(self) -> None:
        scene.pace = self.ground_speed
        if self.since_floor >= GRACE:
            animate(self, scene.pose_leap)
        else:
            animate(self, scene.pose_gait)
        if self.hit_vy < -3:
            play(scene.sound_land)
            burst_at(scene.puff_dust, self.position + Vec3(0, 0.15, 0))
        if self.grounded and happened(self, scene.pose_footfall):
            play(scene.sound_foot)
            if self.is_far_from_edges():
                self.safe_place = self.position

    def is_far_from_edges(self) -> bool:
        for aside in (Vec3(MARGIN, 0, 0), Vec3(-MARGIN, 0, 0), Vec3(0, 0, MARGIN), Vec3(0, 0, -MARGIN)):
            knee = replace(self.position + aside, y=self.y + 0.5)
            if not raycast(knee, knee + DOWN).found:
                return False
        return True

    def sink(self) -> None:
        """The camera waits over the splash for a moment."""
        if self.under_water == 0:
            play(scene.sound_splash)
            burst_at(scene.puff_splash, self.position)
        self.under_water += dt
        self.velocity = Vec3(0, -1.5, 0)
        if self.under_water > 0.7:
            self.position, self.knock, self.under_water = self.safe_place, Vec3(0, 3, 0), 0
