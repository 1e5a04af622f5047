"""Where readers get their bytes and text, so that the same code can judge a folder, a commit or a proposed edit."""

import errno
import io
import json
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

_MARK_BYTES = {"utf-8-sig": 3, "utf-16": 2, "utf-32": 4}


def absolute(folder: Path, path: str | os.PathLike[str]) -> Path:
    """`path` as seen from `folder`, with `.` and `..` folded away and no look at the disk."""
    return Path(os.path.normpath(os.path.join(folder, path)))


def relative(folder: Path, path: Path) -> str:
    """`path` as it is written in `folder`, with `/`."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # Another drive on Windows has no relative path.
        return path.as_posix()


class Source(ABC):
    """A tree of files. Paths are absolute, and a file that cannot be read raises `OSError`."""

    def __init__(self, cwd: Path) -> None:
        self.cwd = cwd
        self._cwd_prefix = os.path.join(cwd, "")

    @abstractmethod
    def open(self, path: Path) -> BinaryIO:
        """A seekable stream, so that a reader can take a header and leave the rest."""

    @abstractmethod
    def size(self, path: Path) -> int: ...

    @abstractmethod
    def is_file(self, path: Path) -> bool: ...

    @abstractmethod
    def is_folder(self, path: Path) -> bool: ...

    @abstractmethod
    def entries(self, folder: Path) -> dict[str, bool]:
        """Each name in `folder`, and whether it is a folder itself. Empty if there is no such folder."""

    def is_as_on_disk(self, path: Path) -> bool:
        """Whether the disk has the same at `path`, be that a file or nothing. Only then is a cache of any use."""
        return False

    def exists(self, path: Path) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def identity(self, path: Path) -> Path:
        """One path for all the names of a file, so that it counts once."""
        return path

    def read(self, path: Path) -> bytes:
        with self.open(path) as stream:
            return stream.read()

    def name(self, path: Path) -> str:
        """How reports spell `path`: from the working directory, with `/`."""
        text = str(path)
        if text.startswith(self._cwd_prefix):
            return text[len(self._cwd_prefix) :].replace(os.sep, "/") or "."
        return relative(self.cwd, path)


class DiskSource(Source):
    """The files as they are on disk."""

    def __init__(self, cwd: Path) -> None:
        super().__init__(cwd)
        self._real_folders: dict[str, str] = {}
        self._not_links: set[str] = set()

    def open(self, path: Path) -> BinaryIO:
        self.size(path)  # Opening a pipe or a device could wait for ever.
        return open(path, "rb")

    def size(self, path: Path) -> int:
        try:
            status = os.lstat(text := str(path))  # It also answers `identity`, which is asked next.
            if stat.S_ISLNK(status.st_mode):
                status = os.stat(text)
            else:
                self._not_links.add(text)
        except ValueError as error:  # A NUL or a lone surrogate in a name that a user's file gave.
            raise FileNotFoundError(errno.ENOENT, "No such file or directory") from error
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "Is a folder" if stat.S_ISDIR(status.st_mode) else "Not a regular file")
        return status.st_size

    def is_as_on_disk(self, path: Path) -> bool:
        return True

    def is_file(self, path: Path) -> bool:
        return os.path.isfile(path)

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)

    def entries(self, folder: Path) -> dict[str, bool]:
        try:
            with os.scandir(folder) as listing:
                found = list(listing)
            self._not_links.update(entry.path for entry in found if not entry.is_symlink())
            return {entry.name: os.path.isdir(entry) if entry.is_symlink() else entry.is_dir() for entry in found}
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return {}

    def identity(self, path: Path) -> Path:
        if (text := str(path)) not in self._not_links and os.path.islink(text):
            return Path(os.path.realpath(path))
        folder, _, name = text.rpartition(os.sep)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder + os.sep).rstrip(os.sep)
        real = self._real_folders[folder]
        return path if real == folder else Path(real + os.sep, name)


class EmptySource(Source):
    """No files, as behind a link that goes round in a circle, or in a submodule that is not checked out."""

    def open(self, path: Path) -> BinaryIO:
        raise FileNotFoundError(errno.ENOENT, "No such file or directory")

    def size(self, path: Path) -> int:
        return len(self.read(path))

    def is_file(self, path: Path) -> bool:
        return False

    def is_folder(self, path: Path) -> bool:
        return False

    def entries(self, folder: Path) -> dict[str, bool]:
        return {}


class OverlaySource(Source):
    """Another source with some files added or replaced in memory."""

    def __init__(self, base: Source, files: Mapping[Path, bytes]) -> None:
        super().__init__(base.cwd)
        self._base = base
        self._files = files

    def open(self, path: Path) -> BinaryIO:
        return io.BytesIO(self._files[path]) if path in self._files else self._base.open(path)

    def size(self, path: Path) -> int:
        return len(self._files[path]) if path in self._files else self._base.size(path)

    def is_file(self, path: Path) -> bool:
        return path in self._files or self._base.is_file(path)

    def is_folder(self, path: Path) -> bool:
        return self._base.is_folder(path) or any(path in file.parents for file in self._files)

    def entries(self, folder: Path) -> dict[str, bool]:
        below = (file.relative_to(folder).parts for file in self._files if folder in file.parents)
        return self._base.entries(folder) | {parts[0]: len(parts) > 1 for parts in below}

    def identity(self, path: Path) -> Path:
        return path if path in self._files else self._base.identity(path)


def encoding_name(head: bytes) -> str:
    """By a byte-order mark, or by the zeros around the ASCII with which all our formats begin."""
    return json.detect_encoding(head)


def text_of(data: bytes) -> str:
    """Leniently, for formats in which a name in some old encoding changes no figure."""
    return data.decode(encoding_name(data), "replace")


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark, if any, and the encoding of what follows it, so that an edit can keep both."""
    name = encoding_name(data)
    mark = data[: _MARK_BYTES.get(name, 0)]
    if name not in ("utf-16", "utf-32"):
        return mark, "utf-8"
    return mark, f"{name}-le" if mark[0] == 0xFF else f"{name}-be"
