"""Settles budgets. Integers go in and integers come out."""

DEFAULT_EFFORT = 100
