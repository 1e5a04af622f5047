"""The changes that lower a model's counts of draws, materials, nodes, meshes and textures."""
