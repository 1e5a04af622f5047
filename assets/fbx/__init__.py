"""FBX. Assimp reads the geometry, in a process of its own, and the rest comes from the records of the file."""
