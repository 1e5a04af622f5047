"""Godot 4 scenes and resources, with the import settings of what they use."""
