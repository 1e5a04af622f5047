"""An interface, as the tables that the library's `ui_…` files lay out, paint and respond by."""

from . import Build, System


def system_of(build: Build) -> System | None:
    if build.scene.interface is None and "ui_text.current_language" not in build.reached:
        return None
    from ..interface import interface_system

    return interface_system(build)
