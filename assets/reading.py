"""What a reader is handed: one file, the way to its side files and images, and a tally of what it met."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..project.source import absolute
from ..report.diagnostic import Diagnostic, Place, Rule
from .blob import Blob
from .fault import Fault, printable
from .files import File, Files
from .images.catalogue import Catalogue
from .model import Asset, Image
from .rules import UNREAD_IMAGE

if TYPE_CHECKING:
    from .library import Library


class Reading:
    def __init__(self, file: File, files: Files, catalogue: Catalogue, library: "Library") -> None:
        self.file = file
        self.files = files
        self.catalogue = catalogue
        self.library = library
        self._sizes = {file.identity: file.blob.length}
        self._images: dict[Hashable, Image] = {}
        self._warnings: dict[str, Diagnostic] = {}
        self._unread: str | None = None

    def afresh(self) -> "Reading":
        """Of the same file, with nothing counted yet."""
        return Reading(self.file, self.files, self.catalogue, self.library)

    def side_file(self, folder: Path, spellings: Sequence[str], line: int | None = None) -> File:
        """The file that goes by one of `spellings`, which now counts toward `size`. An error names the first."""
        path = self.files.find(folder, spellings)
        try:
            if path is None:
                path = absolute(folder, spellings[0].replace("\\", "/"))
                raise self.files.missing(folder, spellings[0])
            file = self.files.get(path)
        except Fault as fault:
            raise fault.through(f"names {printable(self.files.source.name(path or folder))}", line) from fault
        self._sizes[file.identity] = file.blob.length
        return file

    def use_image(self, blob: Blob, name: str, *, mipmapped: bool = True) -> None:
        """Counts an image toward `tex`."""
        is_whole_file = blob is self.file.blob
        try:
            image = self.catalogue.image(blob, name)
        except Fault as fault:
            if is_whole_file:
                raise
            raise fault.through(f"uses the image {printable(name)}") from fault
        if isinstance(image, str):
            subject = "is" if is_whole_file else f"uses the image {printable(name)}, which is"
            self._unread = "image"
            self.warn(
                UNREAD_IMAGE,
                f"{subject} in {image} format, so its GPU memory is not counted",
                "Convert it to PNG, JPEG, WebP or KTX2.",
            )
            return
        earlier = self._images.get(image.key)
        if earlier is None or (mipmapped and not earlier.mipmapped):
            self._images[image.key] = image if mipmapped else replace(image, mipmapped=False)

    def warn(self, rule: Rule, predicate: str, help: str, line: int | None = None) -> None:
        """Only a rule's first warning is kept: an exporter that slips once slips in every mesh."""
        if rule.code not in self._warnings:
            name = self.file.name
            self._warnings[rule.code] = rule.at(Place(name, line), f"{name} {predicate}", subjects=[name], help=help)

    def asset(self, *, unread: str | None = None, **figures: Any) -> Asset:
        return Asset(
            self.file.path,
            self._sizes,
            images=tuple(self._images.values()),
            unread=unread or self._unread,
            warnings=tuple(self._warnings.values()),
            **figures,
        )
