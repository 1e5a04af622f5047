"""Bakes the floors, drops and jumps that a level check proves into tables, in which walkers find their way."""
