"""`me own dupes`: the same public name, defined in two sectors."""
