"""Confirms a route against the triangles by plain sampling, and shares nothing with the level checker.

It finds any fault that is larger than `SLACK` and wider than its samples are apart.
"""

import math
from itertools import groupby, pairwise

import numpy as np

SLACK = 0.01
UP = np.array([0, 1.0, 0])
ANGLES = np.linspace(0, math.tau, 12, endpoint=False) + 0.1
SPOKES = np.stack([np.cos(ANGLES), 0 * ANGLES, np.sin(ANGLES)], axis=1)


def route_faults(triangles, agent, path, legs):
    """What is wrong with a reported `path` and its `legs`, as phrases."""
    witness, path, faults = Witness(triangles, agent), np.array(path, float), []
    for kind, run in groupby(enumerate(legs), key=lambda leg: leg[1]):
        indices = [index for index, _ in run]
        points = path[indices[0] : indices[-1] + 2]
        faults += witness.walk(points) if kind == "walk" else witness.flight(kind, points)
    return faults


class Witness:
    def __init__(self, triangles, agent):
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        self.triangles, self.agent = triangles[np.linalg.norm(normals, axis=1) > 1e-9], agent
        self.low, self.high = self.triangles.min(axis=1), self.triangles.max(axis=1)

    def walk(self, points):
        return [f"{fault} at {at.round(2)}" for at in sampled(points) if (fault := self.standing_fault(at))]

    def flight(self, kind, points):
        """Several jumps or drops may follow each other, so it is cut wherever it touches a standing place."""
        rests = [n for n in range(1, len(points) - 1) if not self.standing_fault(points[n], within=0.002)]
        faults = self.walk(points[:1]) + self.walk(points[-1:])
        for first, last in pairwise([0, *rests, len(points) - 1]):
            if fault := self._reach_fault(kind, points[first : last + 1]):
                faults.append(f"{fault} from {points[first].round(2)}")
        return faults + [f"the body is hit at {at.round(2)}" for at in sampled(points) if self._is_hit(at)]

    def standing_fault(self, at, within=None):
        """Follows the floor outward along spokes. `at` may be `within` this of it, which is a step by default."""
        agent, near = self.agent, self._near(at)
        step = agent.step + SLACK
        within = within or step
        (floor,), (slope,) = highest(near, at[None], within)
        if floor < at[1] - within:
            return "there is no floor"
        feet = np.tile([at[0], floor, at[2]], (len(SPOKES), 1))
        reaches = np.linspace(0, agent.radius - SLACK, 6)
        is_over, steep = np.ones(len(feet), bool), np.full(len(feet), slope > agent.slope + 0.1)
        for inner, outer in pairwise(reaches):
            ahead = feet + SPOKES * (outer - inner)
            floors, slopes = highest(near, ahead, step)
            is_over &= floors >= feet[:, 1] - step
            steep &= slopes > agent.slope + 0.1
            if outer < agent.footing and not is_over.all():
                return "the floor falls away"
            ahead[:, 1] = np.where(is_over, floors, feet[:, 1])
            knee = np.maximum(feet, ahead)[:, 1:2] + step
            head = np.minimum(feet, ahead)[:, 1:2] + agent.height - SLACK
            if is_hit(near, feet, ahead, knee, head):
                return "the body is hit"
            feet = ahead
        return "it is too steep" if steep.all() else None

    def _reach_fault(self, kind, points):
        agent, rise = self.agent, points[:, 1].max() - points[0, 1]
        fall = points[0, 1] - points[-1, 1]
        if kind == "drop":
            return "a drop is too deep" if fall > agent.drop + SLACK else None
        if rise > agent.jump_height + SLACK:
            return "a jump is too high"
        if fall > max(agent.drop, agent.jump_height) + SLACK:
            return "a jump lands too low"
        across = math.dist(points[0, ::2], points[-1, ::2])
        on_the_level = 2 * across * math.sqrt(rise) / (math.sqrt(rise) + math.sqrt(rise + fall) + 1e-12)
        return "a jump is too long" if on_the_level > agent.jump_distance + SLACK else None

    def _is_hit(self, at):
        """In the air. Away from its axis, the body may overlap a slope or stairs as it does when it stands."""
        agent, near, reach = self.agent, self._near(at), self.agent.radius - SLACK
        axis = np.tile(at, (len(SPOKES), 1))
        knee = axis[:, 1:2] + agent.step + reach * math.tan(math.radians(agent.slope)) + SLACK
        head = axis[:, 1:2] + agent.height - SLACK
        through = crossings(near, at[None] + UP * SLACK, at[None] + UP * (agent.height - SLACK))
        return np.isfinite(through).any() or is_hit(near, axis, axis + SPOKES * reach, knee, head)

    def _near(self, at):
        reach = np.array([self.agent.radius, 2 * self.agent.height, self.agent.radius])
        return self.triangles[((self.low <= at + reach) & (self.high >= at - reach)).all(axis=1)]


def sampled(points, spacing=0.12):
    gone = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    stops = np.union1d(gone, np.arange(0, gone[-1], spacing))
    return np.stack([np.interp(stops, gone, axis) for axis in points.T], axis=1)


def highest(triangles, points, within):
    """The height and slope of the top surface `within` this of each point. It looks beside a crack too."""
    if not len(triangles):
        return np.full(len(points), -np.inf), np.zeros(len(points))
    rays = np.concatenate([points, *(points + SLACK * SPOKES[::4, None])])
    along = crossings(triangles, rays + UP * within, rays - UP * within).reshape(4, len(points), -1).min(axis=0)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    slopes = np.degrees(np.arctan2(np.hypot(normals[:, 0], normals[:, 2]), np.abs(normals[:, 1])))
    return points[:, 1] + within * (1 - 2 * along.min(axis=1)), slopes[along.argmin(axis=1)]


def is_hit(triangles, inner, outer, low, high):
    """Whether a triangle crosses the outline of any upright panel from `inner` to `outer`, and `low` to `high`."""
    a, b, c, d = (np.where(UP, y, side) for side, y in ((inner, low), (outer, low), (outer, high), (inner, high)))
    return np.isfinite(crossings(triangles, np.concatenate([a, b, c, d]), np.concatenate([b, c, d, a]))).any()


def crossings(triangles, starts, ends):
    """How far along each segment it meets each triangle, from 0 to 1, or else infinity. By Cramer's rule."""
    origin, one, two = triangles[:, 0], triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    way, normal = ends - starts, np.cross(one, two)
    moment, determinant = np.cross(starts, way), -way @ normal.T
    with np.errstate(divide="ignore", invalid="ignore"):
        u = (moment @ two.T - way @ np.cross(two, origin).T) / determinant
        v = (way @ np.cross(one, origin).T - moment @ one.T) / determinant
        along = (starts @ normal.T - (origin * normal).sum(axis=1)) / determinant
        is_met = (np.abs(determinant) > 1e-12) & (u >= 0) & (v >= 0) & (u + v <= 1) & (along >= 0) & (along <= 1)
    return np.where(is_met, along, np.inf)
