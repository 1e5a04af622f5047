"""A gate is a solid that logic may move or take away. While it stands where it started, it shuts the floor there."""

import numpy as np
import shapely

from ...assets.arrays import Array
from ...specs.layout_rules import Agent

_DEPTH = 0.25  # How far a probe reaches on each side of the gate's face.


class Gate:
    def __init__(self, triangles: Array, agent: Agent) -> None:
        self._triangles, self._agent = triangles, agent
        corners = triangles.reshape(-1, 3)
        self._low, self._high = corners[:, 1].min(), corners[:, 1].max()
        box = shapely.oriented_envelope(shapely.MultiPoint(corners[:, ::2]).convex_hull.buffer(1e-3, quad_segs=1))
        # Where the agent's feet cannot be.
        self.outline = box.buffer(agent.radius, join_style="mitre", mitre_limit=1).simplify(1e-4)
        self.bottom, self.top = self._low - agent.height, self._high - agent.step

    def holds(self, feet: Array) -> Array:
        is_level = (feet[:, 1] > self.bottom) & (feet[:, 1] < self.top)
        return is_level & shapely.contains_xy(self.outline, feet[:, 0], feet[:, 2])

    def stops(self, path: Array) -> bool:
        return bool(self.holds(np.linspace(path[:-1], path[1:], 9).reshape(-1, 3)).any())

    def probes(self, floor: float) -> Array:
        """The ends of two rays into it, near its middle: at the knees and at the head of an agent on that floor."""
        margin = (self._high - self._low) / 20
        heights = np.clip(
            floor + np.array([self._agent.step + 0.05, 0.95 * self._agent.height]),
            self._low + margin,
            self._high - margin,
        )
        return np.array([self._probe(height) for height in heights])

    def _probe(self, height: float) -> Array:
        a, b, c = self._triangles.transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        shares = np.array([(i, j, 11 - i - j) for i in range(12) for j in range(12 - i)]) + 1 / 3
        points = np.einsum("sk,tkd->tsd", shares / 12, self._triangles)
        middle = self.outline.centroid
        misses = np.linalg.norm((points - [middle.x, height, middle.y]) * [1, 3, 1], axis=2)
        lengths = np.linalg.norm(normals, axis=1)
        face, sample = np.unravel_index(np.where(lengths[:, None] > 1e-6, misses, np.inf).argmin(), misses.shape)
        way = normals[face] / max(lengths[face], 1e-12) * _DEPTH
        return np.array([points[face, sample] + way, points[face, sample] - way])
