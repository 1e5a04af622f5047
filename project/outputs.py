"""The one rule for outputs: each replaces only an empty file, or an earlier and unedited output of its kind.

A file shows that by its seal: a sentence with the kind and a hash of the rest of the file. It stands where the format
allows a remark, so it travels with the file. It tells an accident from a rerun, and is no defence against someone who
means to forge it.
"""

import hashlib
import os
import re
import struct
import sys
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..report.diagnostic import InputError, Place
from .editing import encoded, write_file, writing
from .rules import EXISTS

VERSION = 1
_PNG = b"\x89PNG\r\n\x1a\n"
_AFTER_IHDR = 33
_GLB, _GLB_TEXT = b"glTF", 20  # Its JSON starts at that byte.
_SEAL = re.compile(
    rb"MagicEngine replaces this file only while it is unedited \(v%d ([a-z-]+) [0-9a-f]{16}\)" % VERSION
)
_DESCRIPTORS = {"/dev/stdout": 1, "/dev/stderr": 2}


@dataclass(frozen=True)
class Kind:
    name: str  # Seals hold it, so it never changes.
    embed: Callable[[bytes, bytes], bytes] | None = None  # Gives the content with a seal in it. None has no seal.

    def sealed(self, content: bytes) -> bytes:
        if self.embed is None:
            return content
        blank = self._seal("0" * 16)
        draft = self.embed(content, blank)
        start = draft.rindex(blank)
        return self.embed(content, self._seal(self._digest(draft, start, start + len(blank))))

    def is_unedited(self, data: bytes) -> bool:
        """Whether `data` is an output of this kind, as it was written."""
        seals = _seals(data)
        return bool(seals) and seals[-1][0] == self._seal(self._digest(data, *seals[-1].span()))

    def says_the_same(self, data: bytes, content: bytes) -> bool:
        """Whether nothing would be lost if `content` replaced `data`."""
        return _with_lf(data) == _with_lf(content)

    def hashed(self, data: bytes, start: int, end: int) -> bytes:
        """All but the seal, which is at `start:end`. git may convert the line ends of text."""
        if data.startswith(_PNG):
            return data[:start] + data[end + 4 :]  # The chunk's CRC covers the seal.
        return _with_lf(data[:start] + data[end:])

    def _digest(self, data: bytes, start: int, end: int) -> str:
        return hashlib.sha256(self.name.encode() + b"\0" + self.hashed(data, start, end)).hexdigest()[:16]

    def _seal(self, digest: str) -> bytes:
        return f"MagicEngine replaces this file only while it is unedited (v{VERSION} {self.name} {digest})".encode()


def kind_named_in(data: bytes) -> str | None:
    """What the file's seal says that it is, whether or not that still holds."""
    seals = _seals(data)
    return seals[-1][1].decode() if seals else None


def _seals(data: bytes) -> list[re.Match[bytes]]:
    """A report may quote other files' seals, but its own is the last. A GLB's images come after its own."""
    end = _GLB_TEXT + int.from_bytes(data[12:16], "little") if data.startswith(_GLB) else len(data)
    return list(_SEAL.finditer(data, 0, end))


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def _last_line(form: bytes, content: bytes, seal: bytes) -> bytes:
    return (content.removesuffix(b"\n") + b"\n" if content else b"") + form % seal + b"\n"


def _last_member(form: bytes, content: bytes, seal: bytes) -> bytes:
    """Of a JSON object that has others."""
    members = content[: content.rindex(b"}")].rstrip()
    return members + b",\n" + form % seal + content[len(members) :]


def _last_column(content: bytes, seal: bytes) -> bytes:
    """CSV has no comments. Only the last row fills the column."""
    header, *rows = content.removesuffix(b"\r\n").split(b"\r\n")
    return b"\r\n".join([header + b",seal", *(row + b"," for row in rows)]) + seal + b"\r\n"


def _in_picture(content: bytes, seal: bytes) -> bytes:
    if not content.startswith(_PNG):
        return _in_markup(content, seal)
    text = b"Comment\0" + seal
    chunk = struct.pack(">I", len(text)) + b"tEXt" + text + struct.pack(">I", zlib.crc32(b"tEXt" + text))
    return content[:_AFTER_IHDR] + chunk + content[_AFTER_IHDR:]


def _in_wav(content: bytes, seal: bytes) -> bytes:
    """As a comment, in a last chunk. A chunk has an even length."""
    text = seal + bytes(2 - len(seal) % 2)
    info = b"INFOICMT" + struct.pack("<I", len(text)) + text
    chunks = content[8:] + b"LIST" + struct.pack("<I", len(info)) + info
    return b"RIFF" + struct.pack("<I", len(chunks)) + chunks


def _as_generator(content: bytes, seal: bytes) -> bytes:
    """Of a compact glTF or GLB whose first member is an `asset` that names no generator."""
    if not content.startswith(_GLB):
        return content.replace(b'"asset":{', b'"asset":{"generator":"%s",' % seal, 1)
    end = _GLB_TEXT + int.from_bytes(content[12:16], "little")
    text = _as_generator(content[_GLB_TEXT:end], seal).rstrip()
    text += b" " * (-len(text) % 4)
    lengths = struct.pack("<II", _GLB_TEXT + len(text) + len(content) - end, len(text))
    return content[:8] + lengths + content[16:_GLB_TEXT] + text + content[end:]


_in_markup = partial(_last_line, b"<!-- %s -->")
_in_comment = partial(_last_line, b"# %s")
_in_description = partial(_last_member, b'  "description": "%s"')

REPORTS = {
    "text": Kind("text-report", partial(_last_line, b"%s")),
    "json": Kind("json-report", partial(_last_member, b' "seal": "%s"')),
    "github": Kind("github-report", partial(_last_line, b"%s")),
    "sarif": Kind("sarif-report", partial(_last_member, b' "properties": {"seal": "%s"}')),
    "junit": Kind("junit-report", _in_markup),
    "markdown": Kind("markdown-report", partial(_last_line, b"\n<!-- %s -->")),
    "html": Kind("html-report", _in_markup),
}
AUDITION = Kind("audition", _in_markup)
GALLERY = Kind("gallery", _in_markup)
FLOOR_PLAN = Kind("floor-plan", _in_picture)
FRAME = Kind("frame", _in_picture)
SOUNDTRACK = Kind("soundtrack", _in_wav)
COMPARISON = Kind("frame-comparison", _in_picture)
STYLE = Kind("style", _in_comment)
STYLE_SHEET = Kind("style-sheet", _in_picture)
SWEEP_CHART = Kind("sweep-chart", _in_picture)
SWEEP_TABLE = Kind("sweep-table", _last_column)
SMTLIB = Kind("smt-lib", partial(_last_line, b"; %s"))
PATCH = Kind("patch", _in_description)
SCHEMA = Kind("schema", partial(_last_member, b'  "$comment": "%s"'))
INPUT_SCRIPT = Kind("input-script", _in_comment)
LAYOUT = Kind("layout", _in_comment)
LEVEL = Kind("level", _in_comment)
LEVEL_GEOMETRY = Kind("level-geometry", _in_comment)
MODEL = Kind("model", _as_generator)
OVERLAY = Kind("overlay", _as_generator)
NAVMESH = Kind("navmesh", _as_generator)
OBJ_NAVMESH = Kind("navmesh", _in_comment)
CODEOWNERS = Kind("codeowners", _in_comment)
YAML_POLICY = Kind("policy", _in_comment)
JSON_POLICY = Kind("policy", _in_description)
# A first spec is the user's from the start: drafting it again would silently reset its limits or its sectors.
DRAFT = Kind("draft")


@dataclass(frozen=True)
class Output:
    path: Path
    name: str  # How messages spell it.
    kind: Kind
    force: bool = False

    def check(self, content: bytes | str | None = None) -> None:
        """Raises `InputError` if writing would lose something. Call it before long work, too."""
        if self.force or _descriptor(self.path) is not None:
            return
        with writing(self.name):
            old = self.path.read_bytes() if self.path.is_file() else b""
        if not old or self.kind.is_unedited(old):
            return
        if content is None or not self.kind.says_the_same(old, encoded(content)):
            raise self._refusal(old)

    def check_apart_from(self, inputs: Iterable[Path]) -> None:
        """Not even `force` replaces what the same command reads."""
        if os.path.isfile(self.path) and any(os.path.isfile(each) and each.samefile(self.path) for each in inputs):
            message = f"{self.name} was left alone, because it is also an input of this command"
            raise EXISTS.error(Place(self.name), message, subjects=[self.name], help="Write to another file.")

    def write(self, content: bytes | str) -> None:
        """A device or a pipe keeps nothing to replace, so it gets no seal."""
        data = encoded(content)
        if (descriptor := _descriptor(self.path)) is not None:
            sys.stdout.flush()
            with writing(self.name), open(descriptor, "wb", closefd=False) as stream:
                stream.write(data)
        elif is_stream(self.path):
            write_file(self.path, data, self.name)
        else:
            write_file(self.path, self.kind.sealed(data), self.name, last_check=lambda: self.check(data))

    def _refusal(self, old: bytes) -> InputError:
        advice = "Write to another file, or add `--force` to replace this one."
        if self.kind == DRAFT:
            cause, advice = "it is already there", "Edit it, or add `--force` to start again."
        elif (found := kind_named_in(old)) is None:
            cause = "it is not an unedited output of this command"
        elif found == self.kind.name:
            cause = "it has been edited since it was written"
        else:
            cause = f"it is another kind of output: `{found}`, not `{self.kind.name}`"
        message = f"{self.name} was left alone, because {cause}"
        return EXISTS.error(Place(self.name), message, subjects=[self.name], help=advice)


def check_together(outputs: Iterable[Output], inputs: Iterable[Path] = ()) -> None:
    """Raises `InputError` with every refusal, so that a command writes all its outputs or none."""
    inputs, refusals, taken = list(inputs), [], {}
    for output in (each for each in outputs if not is_stream(each.path)):
        try:
            if taken.setdefault(os.path.realpath(output.path), output.kind) != output.kind:
                message = f"{output.name} is named for two outputs, and one would replace the other"
                raise EXISTS.error(Place(output.name), message, subjects=[output.name], help="Give each its own name.")
            output.check_apart_from(inputs)
            output.check()
        except InputError as error:
            refusals += error.diagnostics
    if refusals:
        raise InputError(*dict.fromkeys(refusals))


def is_stream(path: Path) -> bool:
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def _descriptor(path: Path) -> int | None:
    """The shell may have pointed one at a log, which is added to and never replaced."""
    if numbered := re.fullmatch(r"/(?:dev|proc/self)/fd/([0-9]{1,9})", path.as_posix()):
        return int(numbered[1])
    return _DESCRIPTORS.get(path.as_posix())
