"""glTF 2.0 and GLB. `container` and `document` open a file; the other modules measure it."""
