"""Finds what stands between the standing regions, and the way through it that needs the least change."""
