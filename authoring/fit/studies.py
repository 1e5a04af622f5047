"""The jobs that find out what could be done to a model or an image, and what each way would save and lose."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...assets.decoded.pixels import decode_pixels
from ...assets.export import as_gltf, converted_from
from ...assets.fault import Fault
from ...assets.gltf.editable import Gltf
from ...compiler.jobs.job import Arrays
from ...reduction.encodings import encode, encodings
from ...reduction.images import ImageOption, Role, changed_image, image_errors, image_options, image_roles
from ...reduction.join import joinings
from ...reduction.keys import TOLERANCES, drop_keys
from ...reduction.loss import Judge, image_error
from ...reduction.simplify import simplification_curve, simplify
from .bundle import Bundle, sha256
from .import_settings import Stored, stored_pixels
from .job import Answer, FitJob
from .rewrite import rewritten


@dataclass(frozen=True)
class Survey(FitJob):
    """Gives the `roles` of the model's images by their digests, and the `extensions` that it uses."""

    model: Bundle
    effort = 0.05

    def answer(self) -> Answer:
        gltf, roles = as_gltf(self.model.model()), []
        for image, role in image_roles(gltf).items():
            with suppress(Fault):  # The check names one that is missing.
                roles.append((converted_from(gltf, image) or sha256(gltf.image_bytes(image)), role))
        return Answer({"roles": roles, "extensions": gltf.json.get("extensionsUsed") or []})


@dataclass(frozen=True)
class Joinings(FitJob):
    model: Bundle
    extensions: frozenset[str]
    limits: Mapping[str, int]  # That it would have to reach, if no other model helped.
    effort = 0.2

    def answer(self) -> Answer:
        return Answer(joinings(as_gltf(self.model.model()), self.extensions, self.limits))


@dataclass(frozen=True)
class Curve(FitJob):
    """Gives the arrays of the model's simplification curve."""

    model: Bundle
    max_error: float
    least_tri: int
    effort = 1.2

    def answer(self) -> Answer:
        gltf = as_gltf(self.model.model())
        return Answer(arrays=simplification_curve(gltf, self.max_error, self.least_tri, self.model.judge))


@dataclass(frozen=True)
class Packings(FitJob):
    """Gives what the model would take in each encoding, whole and at its coarsest, and with fewer keys."""

    model: Bundle
    extensions: frozenset[str]
    curve: Arrays | None
    effort = 2.0

    def answer(self) -> Answer:
        whole = as_gltf(self.model.model())
        ends, judge = [whole], self.model.judge
        if self.curve and len(self.curve["tri"]) > 1:
            ends.append(whole.copy())
            simplify(ends[1], self.curve, int(self.curve["tri"][-1]))
        ways = [{"encoding": None, "error": 0.0, "costs": [self._costs(each)[0] for each in ends]}]
        for encoding in encodings(whole, self.extensions):
            with suppress(Fault):
                encoded = [each.copy() for each in ends]
                for each in encoded:
                    encode(each, encoding)
                costs, bundles = zip(*map(self._costs, encoded), strict=True)
                ways.append({"encoding": encoding, "error": judge.error(bundles[0].flat()), "costs": costs})
        return Answer({"encodings": ways, "keys": list(self._with_fewer_keys(whole, judge))})

    def _with_fewer_keys(self, whole: Gltf, judge: Judge) -> Iterator[dict[str, Any]]:
        for tolerance in TOLERANCES if whole.json.get("animations") else ():
            if drop_keys(gltf := whole.copy(), tolerance):
                costs, bundle = self._costs(gltf)
                yield {"tolerance": tolerance, "error": judge.error(bundle.flat()), "costs": costs}

    def _costs(self, gltf: Gltf) -> tuple[dict[str, int], Bundle]:
        bundle = rewritten(self.model, gltf)
        model = bundle.model()
        return {"size": sum(model.files.values()), "mem": sum(model.data.values())}, bundle


class ImageStudy(NamedTuple):
    data: bytes
    role: Role
    encodings: frozenset[str] = frozenset()
    with_bytes: bool = False
    options: Sequence[ImageOption] | None = None  # If another job has listed them.
    settings: Sequence[tuple[Stored, ...]] = ()  # In place of options: what it is now, and then what it could be.


@dataclass(frozen=True)
class ImageLosses(FitJob):
    """Gives each image's `options` and their `errors` in pictures of the model, or else its `fault`."""

    model: Bundle | None
    images: Sequence[ImageStudy]
    max_error: float
    effort = 0.6

    @property
    def weight(self) -> float:
        encodes = any(study.with_bytes or "ktx2" in study.encodings for study in self.images)
        return super().weight * (5 if encodes else 1)

    def answer(self) -> Answer:
        judge, found = None, []
        with suppress(Fault):  # An image is then its own judge, which is stricter.
            judge = self.model and self.model.judge
        for study in self.images:
            try:
                found.append(
                    _of_settings(study, judge) if study.settings else _of_options(study, judge, self.max_error)
                )
            except Fault as fault:
                found.append({"fault": fault.predicate})
        return Answer(found)


def _of_options(study: ImageStudy, judge: Judge | None, max_error: float) -> dict[str, Any]:
    data, role, allowed, with_bytes, options, _ = study
    options = image_options(data, role, allowed, with_bytes) if options is None else options
    return {"options": options, "errors": image_errors(judge, data, role, options, max_error)}


def _of_settings(study: ImageStudy, judge: Judge | None) -> dict[str, Any]:
    is_color, digest = study.role.kind == "color", sha256(study.data)
    pixels = decode_pixels(study.data, srgb=is_color)
    now, *others = (stored_pixels(pixels, stored, is_color) for stored in study.settings)
    if not (judge and judge.shows(digest)) or study.role.unseen:
        return {"errors": [image_error(now, other, study.role.kind) for other in others]}
    lost, *errors = (judge.error_with_pixels({digest: each}) for each in (now, *others))
    return {"errors": [round(math.sqrt(max(0, error**2 - lost**2)), 5) for error in errors]}


@dataclass(frozen=True)
class ImageChange(FitJob):
    """Gives the image's new file."""

    data: bytes
    role: Role
    option: ImageOption
    effort = 0.3

    @property
    def weight(self) -> float:
        return super().weight * (10 if self.option.encoding == "ktx2" else 1)

    def answer(self) -> Answer:
        return Answer(blobs=[changed_image(self.data, self.role, self.option)])
