"""Drops, jumps and falls: their arcs, the body swept along them, and the search for one that is clear."""
