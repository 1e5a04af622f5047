"""Edits to the import settings of Godot, Unity and Cocos Creator that may make a file lighter."""
