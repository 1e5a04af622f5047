"""The changes that lower a model's counts of draws, materials, nodes, meshes and textures."""

from .choices import Joining, join, joinings
from .obstacles import why_apart

__all__ = ["Joining", "join", "joinings", "why_apart"]
