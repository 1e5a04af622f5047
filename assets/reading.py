"""What a reader is handed: one file, the way to its side files and images, and a tally of what it met."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar

from ..project.source import absolute
from ..report.diagnostic import Diagnostic, Place, Rule, Severity
from .blob import Blob
from .fault import Fault, printable
from .files import File, Files
from .gaps import IMAGE, SIZE, gap
from .image import Texture
from .images.catalogue import Catalogue
from .model import Asset, Model, Node
from .rules import SIZE_ONLY, UNREAD_IMAGE

T = TypeVar("T")


class Shelf(Protocol):
    """What a reader may ask of the `Library` that called it."""

    merges_identical: bool
    wants_vertices: bool

    def model(self, path: Path) -> Model: ...
    def measure(self, path: Path) -> Asset: ...
    def read(self, path: Path, reader: "Callable[[Reading], T]") -> T: ...


class Reading:
    def __init__(self, file: File, files: Files, catalogue: Catalogue, library: Shelf) -> None:
        self.file = file
        self.files = files
        self.catalogue = catalogue
        self.library = library
        self._sizes = {file.identity: file.blob.length}
        self._textures: dict[Hashable, Texture] = {}
        self._warnings: dict[str, Diagnostic] = {}

    @property
    def folder(self) -> Path:
        return self.files.folder_of(self.file.path)

    def side_file(self, folder: Path, spellings: Sequence[str], line: int | None = None) -> File:
        """The file that goes by one of `spellings`, which now counts toward `size`. An error names the first."""
        path = self.files.find(folder, spellings)
        try:
            if path is None:
                path = absolute(folder, spellings[0].replace("\\", "/"))
                raise self.files.missing(folder, spellings[0])
            file = self.files.get(path)
        except Fault as fault:
            fault.side_file = self.files.source.name(path or folder)
            raise fault.through(f"names {printable(fault.side_file)}", line) from fault
        self._sizes[file.identity] = file.blob.length
        return file

    def texture(self, blob: Blob, name: str, *, mipmapped: bool = True) -> Texture | None:
        """Counts an image toward `tex`. One that cannot be read is a gap."""
        if known := self._textures.get(key := (blob.address, name, mipmapped)):
            return known
        is_whole_file = blob is self.file.blob
        holder = self.file.name if name.startswith(f"{self.file.name}#") else name
        try:
            image = self.catalogue.image(blob, name)
        except Fault as fault:
            if is_whole_file:
                raise
            fault.side_file = holder
            self.flaw(fault.through(f"uses the image {printable(name)}"), IMAGE)
            return None
        if isinstance(image, str):
            subject = "is" if is_whole_file else f"uses the image {printable(name)}, which is"
            predicate = f"{subject} in {image} format, so its GPU memory is not counted"
            self.unread(UNREAD_IMAGE, predicate, "Convert it to PNG, JPEG, WebP or KTX2.", IMAGE, holder)
            return None
        header = image if mipmapped else replace(image, mipmapped=False)
        texture = self._textures[key] = Texture(header, header, blob)
        return texture

    def data_key(self, blob: Blob) -> Hashable:
        """Equal for bytes that an engine loads only once."""
        return blob.digest() if self.library.merges_identical else blob.address

    def warn(self, rule: Rule, predicate: str, help: str, line: int | None = None) -> None:
        """Only a rule's first warning is kept: an exporter that slips once slips in every mesh."""
        if rule.code not in self._warnings:
            self._warnings[rule.code] = self._finding(rule, predicate, help, line)

    def unread(self, rule: Rule, predicate: str, help: str, figures: Iterable[str], part: str | None = None) -> None:
        """Some of this file, or the side file `part`, is sound but is not measured."""
        self._warnings[predicate] = gap(self._finding(rule, predicate, help), figures, part or self.file.name)

    def flaw(self, fault: Fault, figures: Iterable[str], severity: Severity | None = None) -> None:
        """A part is missing or damaged, which by default is an error. The other figures stand."""
        finding = self._finding(fault.rule, fault.predicate, fault.help, fault.line)
        if severity:
            finding = replace(finding, severity=severity, _unjudged=False)
        self._warnings[fault.predicate] = gap(finding, {*figures, *SIZE}, fault.side_file or self.file.name)

    @property
    def has_gaps(self) -> bool:
        return any("at_least" in finding.data for finding in self._warnings.values())

    def size_only(self, kind: str, figures: Iterable[str]) -> Model:
        """For a file in a format that is not read."""
        predicate = f"is a kind of {kind} that cannot be read, so only its size is known"
        self.unread(SIZE_ONLY, predicate, "Export it to a format that can.", figures)
        return self.model(is_unread=True)

    def model(self, root: Node | None = None, **fields: Any) -> Model:
        """With the files, textures and warnings that have been met, unless `fields` has others."""
        file = self.file
        fields.setdefault("textures", list(self._textures.values()))
        fields.setdefault("warnings", list(self._warnings.values()))
        fields.setdefault("sources", tuple(files := fields.pop("files", self._sizes)))
        if root is None:
            fields.setdefault("held", 0)
        return Model(file.path, file.name, root or Node(file.path.name), files, **fields)

    def _finding(self, rule: Rule, predicate: str, help: str, line: int | None = None) -> Diagnostic:
        name = self.file.name
        return rule.at(Place(name, line), f"{name} {predicate}", subjects=[name], help=help)
