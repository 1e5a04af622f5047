"""`me grow`: runs a grammar, and proves the scene before it is written."""
