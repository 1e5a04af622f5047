"""glTF 2.0 and GLB. `container` and `document` open a file; `editable` and `write` change it; the rest measure it."""
