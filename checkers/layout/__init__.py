"""Rooms and what stands in them. Every rule runs in world space: Y is up, and plan points are (x, z)."""
