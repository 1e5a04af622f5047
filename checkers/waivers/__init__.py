"""Faults that are known and accepted: by a waiver in a spec, or by the project's baseline."""
