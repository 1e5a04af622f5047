"""The version of a game's save."""

from magicengine.script import *

version: int = cell("$the version")


@public
def saved_version() -> int:
    """The `version` of the save. An older one keeps its own until the scene with the `logic.save` has started."""
    return version
