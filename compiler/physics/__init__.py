"""Rigid bodies: the WebAssembly module that steps them, and the world that a scene gives it."""
