"""The stage that gives up detail: triangles, texels, precision and keys, which are all weighed against each other."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...compiler.jobs.job import Arrays
from ...project.source import relative
from ...reduction.encodings import Encoding
from ...reduction.images import ImageOption
from .bounds import Bound
from .bundle import sha256
from .choice import Choices, Menu, Option
from .content import Content
from .images import SUFFIXES, ImageMenus, Remake, sound_menus
from .import_settings import Setting
from .job import Answer
from .rewrite import NewImage
from .stage import Applied, Made, Workshop, models_under, rewritable, rewrite, why_refused
from .studies import Curve, ImageChange, Packings

LIGHTENED = ("tri", "tex", "mem", "size", "texture_size")
_FINE_STEP, _COARSE_STEP = 0.96, 0.88  # Between the counts of triangles on offer. Encodings multiply the options.
_MOST_STEPS = 40


class Shape(NamedTuple):
    """The `how` of an option for a model's geometry."""

    tri: int | None
    encoding: Encoding | None = None
    encoding_error: float = 0.0


class Keys(NamedTuple):
    tolerance: float
    error: float


class Lightening:
    def __init__(self, shop: Workshop, content: Content, bounds: Sequence[Bound]) -> None:
        self._shop, self._content = shop, content
        self._limits = limits = models_under(content, bounds, ("tri", "mem", "size"))
        bundles = dict(rewritable(shop, content, limits))
        jobs = {
            model: Curve(content.name(model), bundle, shop.max_error, self._least_tri(model))
            for model, bundle in bundles.items()
            if content.library.measure(model).tri
        }
        images = ImageMenus(shop, content, bounds)
        # Together, the jobs for a model share its pictures. Each is then asked for again, and is known.
        shop.run("Measuring", dict(enumerate([*jobs.values(), *images.first_jobs.values()])))
        self._curves = {model: answer.arrays for model, answer in shop.answers("Simplifying", jobs).items()}
        jobs = {
            model: Packings(content.name(model), bundle, content.extensions(model), self._curves.get(model))
            for model, bundle in bundles.items()
            if any(bound.resource != "tri" for bound in limits[model])
        }
        packings = {model: answer.facts for model, answer in shop.answers("Trying encodings", jobs).items()}
        menus = [menu for model in bundles for menu in self._model_menus(model, packings.get(model))]
        self.menus = [menu for menu in menus if len(menu.options) > 1]
        self.menus += [*images.menus(), *sound_menus(content, bounds)]

    def _needed_tri(self, model: Path, bound: Bound) -> int | None:
        """The count that would just meet a limit which no other model can help with."""
        if bound.resource != "tri" or bound.budget or len(bound.charges) > 1:
            return None
        parts = {part: copies for part, copies in self._content.parts(bound.charges[0].path).items() if copies}
        if list(parts) != [model]:
            return None
        over = bound.use[0] - bound.terms[0].limit
        return self._content.library.measure(model).tri - math.ceil(over / parts[model])

    def _least_tri(self, model: Path) -> int:
        """There is no use in going far below what is needed."""
        return max(0, min((self._needed_tri(model, bound) or 0) * 3 // 4 for bound in self._limits[model]))

    def _model_menus(self, model: Path, packings: Mapping[str, Any] | None) -> Iterator[Menu]:
        weight, most = self._content.weight(model), self._shop.max_error
        ways = [way for way in packings["encodings"] if way["error"] <= most] if packings else [None]
        whole = ways[0] and ways[0]["costs"][0]
        options = [Option()]
        for tri, error, part in self._points(model, _FINE_STEP if len(ways) == 1 else _COARSE_STEP):
            for way in ways if tri else ways[1:]:
                adds = {"tri": tri - int(self._curves[model]["tri"][0])} if tri else {}
                shape = Shape(tri, Encoding(*way["encoding"]), way["error"]) if way and way["encoding"] else Shape(tri)
                if way and whole:
                    first, last = way["costs"][0], way["costs"][-1]
                    adds |= {
                        name: round(first[name] + part * (last[name] - first[name])) - whole[name] for name in whole
                    }
                options.append(Option(shape, weight * (error**2 + shape.encoding_error**2), adds))
        yield Menu(options, model)
        if packings and whole:
            options = [
                Option(
                    Keys(way["tolerance"], way["error"]),
                    weight * way["error"] ** 2,
                    {name: way["costs"][name] - whole[name] for name in whole},
                )
                for way in packings["keys"]
                if way["error"] <= most
            ]
            yield Menu([Option(), *options], model)

    def _points(self, model: Path, step: float) -> Iterator[tuple[int | None, float, float]]:
        """Counts of triangles, each with its likely error and how far its bytes are toward those of the coarsest."""
        yield None, 0.0, 0.0
        curve: Arrays | None = self._curves.get(model)
        if not curve or len(curve["tri"]) < 2:
            return
        measured, errors, sizes = (curve[name][::-1] for name in ("tri", "error", "bytes"))
        least, whole = max(1, int(measured[0])), int(measured[-1])
        steps = min(_MOST_STEPS, math.ceil(math.log(least / whole) / math.log(step)))
        needed = (self._needed_tri(model, bound) for bound in self._limits[model])
        counts = {*np.geomspace(least, whole, steps + 1).round().astype(int).tolist(), *measured.tolist(), *needed}
        for tri in sorted((count for count in counts if count and least <= count < whole), reverse=True):
            error = float(np.interp(math.log(tri), np.log(np.maximum(measured, 1)), errors))
            if error <= self._shop.max_error:
                saved = float(sizes[-1] - np.interp(tri, measured, sizes))
                yield tri, error, saved / float(sizes[-1] - sizes[0] or 1)

    def apply(self, choices: Choices) -> Applied:
        applied = Applied()
        edits: dict[Path, dict[str, Any]] = {}
        menus: dict[Path, list[Menu]] = {}  # Those that have the model rewritten.
        planned = self._apply_images(choices, applied, edits, menus)
        for menu, taken in choices.items():
            how, model = menu.options[taken].how, menu.model
            if model and isinstance(how, Setting):
                applied.add_setting(self._content, model, menu, how, 0.0)
            elif model:
                menus.setdefault(model, []).append(menu)
                edits.setdefault(model, {}).update(self._edits(model, how))
        jobs = {model: rewrite(self._shop, self._content, model, **each) for model, each in edits.items()}
        for model, outcome in self._shop.run("Making the changes", jobs).items():
            own = menus.get(model, [])
            if why := why_refused(self._content, model, outcome, planned):
                self._shop.kept[model] = why
                for menu in own:
                    menu.barred.update(range(1, len(menu.options)))
                    applied.is_whole = False
            elif isinstance(outcome, Answer):
                for menu in (menu for menu in own if menu.model):
                    self._record(menu, choices[menu], outcome, applied)
                applied.add(self._content, model, outcome)
        return applied

    def _edits(self, model: Path, how: Shape | Keys) -> dict[str, Any]:
        if isinstance(how, Keys):
            return {"tolerance": how.tolerance}
        return {"tri": how.tri, "curve": self._curves[model] if how.tri else None, "encoding": how.encoding}

    def _record(self, menu: Menu, taken: int, answer: Answer, applied: Applied) -> None:
        assert menu.model
        how, name = menu.options[taken].how, self._content.name(menu.model)
        made = {change: (detail, error) for change, detail, error in answer.facts["changes"]}
        changes = applied.changes.setdefault(menu.model, [])
        if isinstance(how, Keys):
            changes.append(Made(menu, "drop-keys", name, made["drop-keys"][0], how.error))
            return
        if how.encoding:
            changes.append(Made(menu, how.encoding.change, name, how.encoding.detail, how.encoding_error))
        if how.tri:
            error = answer.facts["error"] if made["simplify"][1] is None else made["simplify"][1]
            detail = f"{self._curves[menu.model]['tri'][0]:,} → {answer.facts['tri']:,} triangles"
            changes.append(Made(menu, "simplify", name, detail, error))
            if error > self._shop.max_error:  # Between the points that were measured, the curve only gives an estimate.
                shapes = enumerate(option.how for option in menu.options)
                menu.barred.update(n for n, shape in shapes if shape and shape.tri and shape.tri <= how.tri)
                applied.is_whole = False

    def _apply_images(
        self, choices: Choices, applied: Applied, edits: dict[Path, dict[str, Any]], menus: dict[Path, list[Menu]]
    ) -> list[Path]:
        """Adds what each model must do about them, and gives the new files that they take."""
        content, planned = self._content, []
        remakes: dict[Menu, Remake] = {menu: menu.options[n].how for menu, n in choices.items() if menu.images}
        jobs = {
            menu: ImageChange(image.names[0], image.data, image.role, way)
            for menu, (image, way, _) in remakes.items()
            if isinstance(way, ImageOption)
        }
        made = self._shop.run("Making images", jobs)
        for menu, remake in remakes.items():
            image, way, errors = remake
            if isinstance(way, Setting):
                applied.add_setting(content, image.file, menu, way, max(errors.values()))
            elif isinstance(answer := made[menu], Answer):
                new_file = self._new_file(remake, planned)
                if not (image.is_inside or new_file):
                    applied.files[image.file] = answer.blobs[0]
                for model in image.models:
                    new = _new_image(model, remake, answer.blobs[0], new_file)
                    edits.setdefault(model, {}).setdefault("images", []).append(new)
                    if new.changes_model:
                        menus.setdefault(model, []).append(menu)
                _record_image(content, menu, remake, applied)
            else:
                self._shop.kept[image.file], applied.is_whole = f"{image.names[0]} {answer.predicate}", False
                menu.barred.add(choices[menu])
        return planned

    def _new_file(self, remake: Remake, planned: list[Path]) -> Path | None:
        """For an image file that takes another encoding."""
        image, way, _ = remake
        assert isinstance(way, ImageOption)
        if image.is_inside or way.encoding == image.header.encoding:
            return None
        file = image.file.with_suffix(SUFFIXES[way.encoding])
        while file in planned or self._content.source.exists(file):
            file = file.with_stem(f"{file.stem}-{image.header.encoding}")
        planned.append(file)
        return file


def _new_image(model: Path, remake: Remake, data: bytes, new_file: Path | None) -> NewImage:
    image, folder = remake.image, model.parent
    old_path = None if image.is_inside else relative(folder, image.file)
    return NewImage(data, old_path, sha256(image.data), new_file and relative(folder, new_file))


def _record_image(content: Content, menu: Menu, remake: Remake, applied: Applied) -> None:
    image, way, errors = remake
    assert isinstance(way, ImageOption)
    is_resized = (way.width, way.height) != (image.header.width, image.header.height)
    change, detail = "resize-image" if is_resized else "encode-image", way.described(image.header)
    owners = {model: error for model, error in errors.items() if model}
    if not image.is_inside and (image.file in content.items or not owners):
        owners[image.file] = applied.errors[image.file] = max(errors.values())
    for owner, error in owners.items():
        applied.changes.setdefault(owner, []).append(Made(menu, change, image.names[0], detail, error))
