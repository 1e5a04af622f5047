"""The files of a built package, and their sizes as they are uploaded: unpacked."""

import copy
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...project.globs import Finder, Glob, composed, is_litter
from ...project.source import Source
from ...report.words import byte_size
from ..blob import CHUNK
from ..fault import Fault, malformed, printable
from ..rules import LFS_POINTER, MALFORMED, TOO_LARGE, UNSUPPORTED

MOST_UNPACKED = 2 << 30
MOST_FILES = 200_000
_PACK_AGAIN = "Pack it again, or name the folder instead."
_POINTER, _POINTER_SIZES = b"version https://git-lfs", range(100, 1025)
_FETCH = "Run `git lfs pull` to fetch it."
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class Listing(NamedTuple):
    sizes: dict[str, int]  # By path within the package.
    read: Callable[[str], bytes]


@contextmanager
def listing_of(source: Source, finder: Finder, path: Path) -> Iterator[Listing]:
    if source.is_folder(path):
        files = {composed(file.relative_to(path).as_posix()): file for file in finder.find(Glob(path, "**"))}
        sizes = {name: source.size(file) for name, file in files.items()}
        for name in (name for name, size in sizes.items() if size in _POINTER_SIZES):
            if source.read(files[name]).startswith(_POINTER):
                raise Fault(LFS_POINTER, f"holds {printable(name)} only as a Git LFS pointer", _FETCH)
        yield Listing(sizes, lambda name: source.read(files[name]))
        return
    with source.open(path) as stream:
        if stream.read(40).startswith(_POINTER):
            raise Fault(LFS_POINTER, "is a Git LFS pointer, not the file itself", _FETCH)
        try:
            with zipfile.ZipFile(stream) as archive:
                entries = _entries(archive)
                yield Listing(
                    {name: e.file_size for name, e in entries.items()}, lambda name: archive.read(entries[name])
                )
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError) as error:
            cause = printable(str(error).lower())
            raise Fault(MALFORMED, f"is neither a folder nor a whole zip file: {cause}", _PACK_AGAIN) from error


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    listed = archive.infolist()
    claimed = sum(entry.file_size for entry in listed)
    if claimed > MOST_UNPACKED or len(listed) > MOST_FILES:
        holds = f"unpacks to {byte_size(claimed)} in {len(listed):,} files"
        raise Fault(TOO_LARGE, f"{holds}, and a zip may hold 2 GB in {MOST_FILES:,}", "Name the folder instead.")
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in listed:
        _verify(archive, entry)
        name = _name_of(entry)
        if name.endswith("/") or any(is_litter(part) or part == "__MACOSX" for part in name.split("/")):
            continue
        if entries.setdefault(name, entry) is not entry:
            raise malformed(f"it holds {printable(name)} twice")
    # Zipping a folder by its name wraps everything in it.
    wrappers = {name.partition("/")[0] + "/" * ("/" in name) for name in entries}
    if len(wrappers) == 1 and (wrapper := wrappers.pop()).endswith("/"):
        return {name.removeprefix(wrapper): entry for name, entry in entries.items()}
    return entries


def _verify(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
    """A zip's sizes are only claims. Each entry is unpacked to one byte past its claim, and no further."""
    name = printable(entry.filename)
    if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Fault(
            UNSUPPORTED, f"holds {name}, which is encrypted, or packed by another method than deflate", _PACK_AGAIN
        )
    probe, size, checksum = copy.copy(entry), 0, 0
    probe.file_size += 1
    del probe.CRC  # Then zipfile leaves the checksum to us, and a wrong size can be told from damage.
    with archive.open(probe) as stream:
        while chunk := stream.read(CHUNK):
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
    if size > entry.file_size:
        raise Fault(
            MALFORMED,
            f"holds {name}, which unpacks to more than the {byte_size(entry.file_size)} that it claims",
            _PACK_AGAIN,
        )
    if (size, checksum) != (entry.file_size, entry.CRC):
        raise Fault(MALFORMED, f"holds {name}, which is damaged", _PACK_AGAIN)


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Archivers often write UTF-8, or on Chinese Windows GBK, without saying so."""
    name = entry.filename
    for encoding in () if entry.flag_bits & _UTF8_NAME else ("utf-8", "gbk"):
        with suppress(UnicodeError):
            name = entry.filename.encode("cp437").decode(encoding)
            break
    return composed(name.replace("\\", "/").removeprefix("./").lstrip("/"))
