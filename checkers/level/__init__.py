"""Proves that a level made of real triangles can be played."""
