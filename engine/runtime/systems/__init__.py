"""What the Python player does for a system that a scene uses. engine/web/systems/ has the browser's side.

A module has its system's name, and a `Presenter`, a `Driver` or both. docs/internals/systems.md describes them.
"""
