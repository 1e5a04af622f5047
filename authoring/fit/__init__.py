"""`me fit`: chooses the changes that bring content within its limits, and gives back the files."""
