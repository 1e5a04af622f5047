"""The scripts that a project runs beside its main scene, which no scene names."""

from collections.abc import Iterator
from contextlib import suppress

from ...report.diagnostic import Diagnostic, InputError, Place
from ..fault import Fault
from ..reading import Reading
from .imports import NOTHING, read_settings
from .project import PROJECT, locate, project_root, uid_of
from .resources import LEAVE_ROOM, SPAWNS
from .rules import UNCOUNTED
from .syntax import text_of


def autoload_warnings(reading: Reading) -> Iterator[Diagnostic]:
    """For the main scene alone. Faults in the project's settings are not this scene's."""
    files, path = reading.files, reading.file.path
    with suppress(InputError, Fault):
        root = project_root(files, path)
        settings = reading.library.read(root / PROJECT, read_settings) if root else {}
        autoloads, main = settings.get("autoload", NOTHING), settings.get("application", NOTHING).text("run/main_scene")
        if not (root and autoloads.values) or main not in (
            f"res://{path.relative_to(root).as_posix()}",
            uid_of(files, path),
        ):
            return
        for name in autoloads.values:
            script = locate(reading, autoloads.text(name).removeprefix("*"))
            if script and script.suffix in (".gd", ".cs") and SPAWNS.search(text_of(files.get(script).blob)):
                place = Place(files.source.name(root / PROJECT), autoloads.line_of(name))
                message = f"the autoload {files.source.name(script)} loads or spawns things that are not counted"
                yield UNCOUNTED.at(place, message, subjects=[reading.file.name], help=LEAVE_ROOM)
