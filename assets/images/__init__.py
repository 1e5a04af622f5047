"""Reads image headers. Pixels are never decoded."""
