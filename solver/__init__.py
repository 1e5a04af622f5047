"""Settles budgets. Integers go in and integers come out."""
