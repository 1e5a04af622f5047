"""A built package, opened: its manifest, and a file system into which its parts are mounted as scenes need them."""

import os
from pathlib import Path

from ...report.diagnostic import Place
from ...report.words import suggestion
from ..kernel.handles import Closeable
from ..rules import MISSING_PACK, NOT_A_PACKAGE, NOT_FOUND, REBUILD, WRONG_PACK
from .entry import LoadStats, Stored
from .format import Pack, open_pack
from .manifest import MAIN, MANIFEST, FileRecord, Manifest, read_bounded, read_manifest
from .validation import path_inside, shown
from .vfs import Mount, Vfs


class Package(Closeable):
    def __init__(self, folder: Path, name: str, manifest: Manifest) -> None:
        self.folder = folder
        self.name = name
        self.manifest = manifest
        self.vfs = Vfs()
        self.stats = LoadStats()
        self._parts: dict[str, tuple[Pack, Mount]] = {}

    @property
    def mounted(self) -> tuple[str, ...]:
        return tuple(self._parts)

    def get(self, id: str) -> Stored:
        return self.vfs.get(id)

    def mount(self, part: str) -> None:
        """Parts go beneath whatever is mounted, so loading a scene never undoes a developer's override."""
        if part not in self._parts:
            pack = self._open(part)
            self._parts[part] = (pack, self.vfs.mount(pack, beneath=True))

    def unmount(self, part: str) -> None:
        if part in self._parts:
            pack, mount = self._parts.pop(part)
            self.vfs.unmount(mount)
            pack.close()

    def load_scene(self, name: str) -> Stored:
        """Mounts the scene's parts, and returns its entry once everything that it needs has been found."""
        if name not in self.manifest.scenes:
            advice = suggestion(name, self.manifest.scenes)
            raise NOT_FOUND.error(Place(self.name), f"{self.name} has no scene {shown(name)}", help=advice)
        for part in self.manifest.scenes[name].packs:
            self.mount(part)
        return self.vfs.require(f"scene/{name}")

    def file_beside(self, name: str) -> bytes:
        """A file that an entry names, in the folder of whichever part has the entry."""
        file = next((path for path in self.manifest.files if path.rpartition("/")[2] == name), name)
        if FileRecord.of(data := self._bytes_of(file)) != self.manifest.files.get(file):
            spelled = file_name(self.name, file)
            raise WRONG_PACK.error(Place(spelled), f"{spelled} is not the file that {MANIFEST} lists", help=REBUILD)
        return data

    def _bytes_of(self, file: str) -> bytes:
        return read_bounded(path_inside(self.folder, file, self.name), file_name(self.name, file))

    def close(self) -> None:
        for part in self.mounted:
            self.unmount(part)

    def _open(self, part: str) -> Pack:
        if (file := self.manifest.packs.get(part)) is None:
            advice = suggestion(part, self.manifest.packs)
            raise NOT_FOUND.error(Place(self.name), f"{self.name} has no part {shown(part)}", help=advice)
        path, name = path_inside(self.folder, file, self.name), file_name(self.name, file)
        if _absent(path):
            raise MISSING_PACK.error(
                Place(name), f"{name}, the pack of the part {shown(part)}, is missing", help=REBUILD
            )
        pack = open_pack(path, name, self.stats)
        if FileRecord(pack.size, pack.sha256()) != self.manifest.files[file]:
            pack.verify()  # Damage is the likelier cause, and has its own error.
            raise WRONG_PACK.error(Place(name), f"{name} is not the pack that {MANIFEST} lists", help=REBUILD)
        return pack


def open_package(folder: Path, name: str) -> Package:
    """Only the main part is mounted. `name` is how messages spell the folder."""
    if _absent(folder / MANIFEST):
        if _absent(folder):
            why = "it does not exist"
        elif folder.is_dir():
            why = f"it has no {MANIFEST}"
        else:
            why = "it is a file"
        advice = "Name the folder that the compiler wrote."
        raise NOT_A_PACKAGE.error(Place(name), f"{name} is not a package: {why}", help=advice)
    spelled = file_name(name, MANIFEST)
    package = Package(folder.absolute(), name, read_manifest(read_bounded(folder / MANIFEST, spelled), spelled))
    package.mount(MAIN)
    return package


def file_name(folder_name: str, path: str) -> str:
    """How messages spell a file of a package."""
    return path if folder_name in ("", ".") else f"{folder_name.rstrip('/')}/{path}"


def _absent(path: Path) -> bool:
    """Known not to be there. Any other trouble is left for the reader to explain."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, (FileNotFoundError, NotADirectoryError))
    return False


def is_package(path: Path) -> bool:
    """A web project may have a manifest of its own, but then it has specs too."""
    return path.is_dir() and not (path / "specs").is_dir() and ((path / MANIFEST).exists() or any(path.glob("*.pack")))
