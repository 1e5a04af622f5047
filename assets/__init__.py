"""Reads outside formats and measures them. Nothing here knows a limit."""
