"""Styles: measuring one from pictures, and the critic that holds frames to it."""
