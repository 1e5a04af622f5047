"""The job that makes chosen changes to one model, and measures the files that come out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...assets.cost import cost
from ...assets.export import as_gltf, can_write, converted_from, exported, storable
from ...assets.fault import Fault
from ...assets.gltf.editable import Gltf
from ...assets.gltf.flat import flattened
from ...compiler.jobs.job import Arrays
from ...project.source import absolute, relative
from ...reduction.encodings import Encoding, encode
from ...reduction.images import constant_images
from ...reduction.join import Joining, join
from ...reduction.keys import drop_keys
from ...reduction.simplify import simplify
from ...reduction.tidy import prune_idle, tidy
from .bundle import Bundle, sha256
from .job import Answer, FitJob


class NewImage(NamedTuple):
    """Paths are from the model's folder."""

    data: bytes
    old_path: str | None = None  # None for one inside the model,
    old_digest: str = ""  # which goes by this.
    new_path: str | None = None  # If it moves.

    @property
    def changes_model(self) -> bool:
        return self.old_path is None or self.new_path is not None


@dataclass(frozen=True)
class Rewrite(FitJob):
    """Gives the model's new `name`, the new `files` with their bytes, those that it `needs`, its `changes` and `error`.

    Each of the `changes` has its name, its detail, and its error if that was measured here.
    """

    model: Bundle
    original: Bundle | None = None  # What it is compared with, if an earlier change has altered its look.
    shared: frozenset[str] = frozenset()  # The side files that other models read too.
    joining: Joining | None = None
    tidies: bool = False
    prunes_idle: bool = False  # As part of tidying.
    curve: Arrays | None = None
    tri: int | None = None
    tolerance: float | None = None
    encoding: Encoding | None = None
    images: Sequence[NewImage] = ()
    effort = 0.4

    @property
    def weight(self) -> float:
        return super().weight * (5 if self.joining else 0.25 if self.tidies else 1)

    def answer(self) -> Answer:
        model, folder, changes = self.model, self.model.path.parent, []
        is_lossless = not (self.joining or self.tri or self.tolerance is not None or self.encoding or self._repaints)
        judge = None if is_lossless else (self.original or model).judge
        if self._rewrites:
            gltf = as_gltf(model.model())
            changes = self._changed(gltf)
            model = rewritten(model, gltf, self.shared)
        files = {path: data for path, data in model.files.items() if self.model.files.get(path) != data}
        repainted = {absolute(folder, new.old_path or ""): new.data for new in self.images if not new.changes_model}
        model = Bundle(model.path, {**model.files, **repainted})
        facts = {
            "name": model.path.name,
            "files": [relative(folder, path) for path in files],
            "needs": [relative(folder, path) for path in model.needed()],
            "tri": cost(model.model()).tri,
            "changes": changes,
            "error": judge and judge.error(model.flat()),
        }
        return Answer(facts, list(files.values()))

    @property
    def _repaints(self) -> bool:
        return any(sha256(new.data) != new.old_digest for new in self.images)

    @property
    def _rewrites(self) -> bool:
        edits = self.joining or self.tidies or self.tri or self.tolerance is not None or self.encoding
        return bool(edits) or any(new.changes_model for new in self.images)

    def _changed(self, gltf: Gltf) -> list[tuple[str, str, float | None]]:
        changes: list[tuple[str, str, float | None]] = []
        if self.joining:
            changes += [(name, detail, None) for name, detail in join(gltf, self.joining)]
        if self.prunes_idle and (detail := prune_idle(gltf)):
            changes.append(("prune", detail, 0.0))
        if self.tidies:
            changes += [("constant-image", detail, 0.0) for detail in constant_images(gltf)]
            changes += [(name, detail, 0.0) for name, detail in tidy(gltf)]
        if self.tri and self.curve:
            simplify(gltf, self.curve, self.tri)
            is_alone = not (self.tolerance is not None or self.encoding or self.images or self.original)
            changes.append(("simplify", "", None if is_alone else self.model.judge.error(flattened(gltf))))
        if self.tolerance is not None and (detail := drop_keys(gltf, self.tolerance)):
            changes.append(("drop-keys", detail, None))
        self._set_images(gltf)
        if self.encoding:
            encode(gltf, self.encoding)
        return changes

    def _set_images(self, gltf: Gltf) -> None:
        by_place = {new.old_path or new.old_digest: new for new in self.images if new.changes_model}
        by_digest = {
            new.old_digest: new for new in self.images if new.changes_model or not can_write(self.model.path.suffix)
        }
        for image in range(len(gltf.json.get("images") or ())):
            if new := by_digest.get(converted_from(gltf, image) or ""):  # A TGA or the like, which became PNG.
                gltf.set_image(image, data := storable(new.data), new.new_path if data == new.data else None)
        places = {}
        for image in range(len(gltf.json.get("images") or ())) if by_place else ():
            with suppress(Fault):  # One that is missing stays so.
                places[image] = gltf.image_path(image) or sha256(gltf.image_bytes(image))
        for image, place in places.items():
            if new := by_place.get(place):
                gltf.set_image(image, new.data, new.new_path)


def rewritten(model: Bundle, gltf: Gltf, shared: frozenset[str] = frozenset()) -> Bundle:
    """In its own format if that can be written. It keeps the files that it no longer needs."""
    path = model.path if can_write(model.path.suffix) else converted_path(model.path)
    for number, buffer in enumerate(sorted(shared.intersection(gltf.buffer_paths()))):
        gltf.move_buffer(buffer, f"{path.name}{f'.{number}' if number else ''}.bin")
    files = {absolute(path.parent, name): data for name, data in exported(gltf, path.name).items()}
    return Bundle(path, {**model.files, **files})


def converted_path(path: Path) -> Path:
    return path.with_suffix(".glb")
