"""A character that a test steers, by writing the variables that its machine reads."""

import math
from itertools import groupby, pairwise

import numpy as np

from magicengine.engine.pack.bytecode import ONE
from support.logic import logic, session_of
from support.scenes import node

ORDERS = ("dx", "dz", "to_x", "to_y", "to_z", "rise", "hop")
READINGS = ("x", "y", "z", "yaw")
FLAGS = ("grounded", "crushed", "blocked", "ceiling")
_STEP = [
    *(f"at_{name} = self.{name}" for name in READINGS),
    *(f"is_{name} = self.{name}" for name in FLAGS),
    "let to = Vec3(to_x, to_y, to_z)",
    "if is_put { self.position = to; self.velocity = Vec3() }",
    "if rise > 0 { jump_to(self, to, rise) } else if dx != 0 or dz != 0 { walk(self, dx, dz) }",
    "is_put = false; rise = 0; hop = 0; dx = 0; dz = 0",
]


def as_mir(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key}={as_mir(each)}" for key, each in value.items()) + " }"
    return str(value)


class Puppet:
    """It is the node `hero`. An order takes effect in the step after the one that reads it."""

    def __init__(self, studio, agent, *nodes, attrs="", speed=4):
        numbers = [*ORDERS, *(f"at_{name}" for name in READINGS)]
        hop = ["if hop > 0 { jump(self, hop) }"] if "jump" in agent else []
        self.speed, self.step = speed, agent["step"]
        self.session = session_of(
            studio,
            node("hero", "group"),
            logic("hero_body", "character", f"node=hero, agent={as_mir(agent)}, speed={speed}{attrs}"),
            logic("hero_control", "machine", "node=hero, order=9", step=[*hop, *_STEP]),
            *(logic(id, "var", "type=fixed") for id in numbers),
            *(logic(f"is_{name}", "var", "type=bool") for name in (*FLAGS, "put")),
            *nodes,
        )
        self._addresses = {each.id: each.address for each in self.session.compiled.variables}

    def __getitem__(self, id):
        word = self.session.memory[self._addresses[id]]
        return bool(word) if id.startswith("is_") else word / ONE

    def __setitem__(self, id, value):
        self.session.memory[self._addresses[id]] = int(value) if id.startswith("is_") else round(value * ONE)

    @property
    def at(self):
        return np.array([self["at_x"], self["at_y"], self["at_z"]])

    def wait(self, steps):
        for _ in range(steps):
            self.session.step()
        return self.at

    def put(self, point, steps=2):
        self["to_x"], self["to_y"], self["to_z"] = point
        self["is_put"] = True
        return self.wait(steps)

    def walk(self, x, z, steps):
        """Gives where it was after each step."""
        trail = []
        for _ in range(steps):
            self["dx"], self["dz"] = x, z
            trail.append(self.wait(1))
        return np.array(trail)

    def land(self):
        for _ in range(300):
            if self["is_grounded"]:
                return self.wait(1)
            self.wait(1)
        return self.at

    def go_to(self, point):
        """Straight there in plan, which takes an `acceleration` that stops it at once. Says whether it got there."""
        ordered = np.zeros(2)
        for _ in range(round(90 * math.dist(point[::2], self.at[::2]) / self.speed) + 60):
            left = point[::2] - self.at[::2]
            if np.hypot(*left) < 0.004 and not ordered.any():
                return True
            ahead = left - ordered
            ordered = ahead * min(1, self.speed / 60 / np.hypot(*ahead)) if np.hypot(*ahead) > 0.002 else np.zeros(2)
            self.walk(*(ordered * 60 / self.speed + [1e-4, 0]), 1)
        return False

    def follow(self, path, legs):
        """Takes a route that the level checker reported. Gives what went wrong, or None."""
        path = np.array(path)
        self.put(path[0])
        for kind, run in groupby(enumerate(legs), key=lambda leg: leg[1]):
            numbers = [number for number, _ in run]
            points = path[numbers[0] : numbers[-1] + 2]
            for part in _jumps(points) if kind == "jump" else [points]:
                if kind == "jump":
                    self["to_x"], self["to_y"], self["to_z"] = part[-1]
                    self["rise"] = part[:, 1].max() - self.at[1] + 0.005  # The path only samples the arc.
                    self.wait(2)
                    self.land()
                for point in part[-1:] if kind == "jump" else part[1:]:
                    if not self.go_to(point):
                        return f"its {kind} to {point.round(3)} stopped at {self.at.round(3)}"
                    self.land()
                self.wait(12)
                # On the very edge of a step, either floor will do.
                if abs(self.at[1] - part[-1, 1]) > self.step or not self["is_grounded"]:
                    return f"its {kind} to {part[-1].round(3)} ended at {self.at.round(3)}"
        return None


def _jumps(points):
    """A jump bends only downward, so the next starts where the path turns up."""
    ways = np.diff(points, axis=0)
    pitches = np.arctan2(ways[:, 1], np.hypot(ways[:, 0], ways[:, 2]))
    cuts = [0, *(np.flatnonzero(np.diff(pitches) > 0.01) + 1), len(points) - 1]
    return [points[first : last + 1] for first, last in pairwise(cuts)]
