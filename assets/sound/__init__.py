"""Sounds, from their headers. No sample is decoded."""
