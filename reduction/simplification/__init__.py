"""The steps of simplifying a glTF file: its triangles gathered, weighed, and fitted again once they are fewer."""
