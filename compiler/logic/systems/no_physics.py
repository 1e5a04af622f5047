"""Empty tables of bodies, so that a script which several scenes share may ask after them in one that has none."""

from . import Build, System

_TABLES = tuple(f"physics {name}" for name in ("actors", "still", "facts", "joints", "rows"))


def system_of(build: Build) -> System | None:
    if build.behaviour.graph.all("rigid_body") or not any(name in build.reached for name in _TABLES):
        return None
    return System(tables=dict.fromkeys(_TABLES, ()))
