"""The built-ins of a game's scripts, for editors, which read `__init__.pyi`. See docs/guides/scripts.md."""


def __getattr__(name: str) -> object:
    if name.startswith("__"):
        raise AttributeError(name)
    raise ImportError("A game's script is compiled, and Python does not run it. Use `me check` or `me run`.")
