"""A level's solids, the floors that an agent stands on, and its drops and jumps. Checks and games share them."""
