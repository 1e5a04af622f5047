"""Budgets: accounts that borrow from each other, and options that give up quality."""
