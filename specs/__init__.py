"""The spec language, and the built-in specs."""
