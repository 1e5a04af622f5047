"""Works out floors, their borders, standing regions and walks from triangles, with no grid."""
