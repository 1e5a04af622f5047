"""Contracts, budgets and what a target can run."""
