"""Pictures of judged levels: a plan of each storey, and an overlay for a 3D viewer."""
