"""The images under a limit: where each is stored, who shows it, and the menu of what it could become."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...assets.formats import is_model, is_sound
from ...assets.image import Image
from ...assets.pricing import chain_length
from ...reduction.images import ImageOption, Role, joint_role
from ...reduction.images.roles import UNKNOWN
from .bounds import Bound
from .bundle import sha256
from .choice import OF_IMAGES, Menu, Option
from .content import Content
from .import_settings import Setting, setting_options
from .job import Answer
from .stage import Workshop, why_not_rewritten, why_unread
from .studies import ImageLosses, ImageStudy, Survey

SUFFIXES = {"png": ".png", "jpeg": ".jpg", "webp": ".webp", "ktx2": ".ktx2"}  # Of what glTF can hold.
# A player may come closer than the pictures do, so halving the texels is never free. As a squared error.
_HALVING = 0.002**2
_EXTENSIONS = {"EXT_texture_webp": "webp", "KHR_texture_basisu": "ktx2"}


@dataclass(eq=False)
class StoredImage:
    """An image file, or the copies of an image inside a model."""

    file: Path  # That holds it.
    data: bytes
    header: Image  # As it is stored, whatever an engine makes of it.
    is_inside: bool
    names: list[str] = field(default_factory=list)  # As reports spell it.
    models: list[Path] = field(default_factory=list)  # That show it.
    resources: set[str] = field(default_factory=set)  # Of the limits that it counts toward.
    role: Role = UNKNOWN
    encodings: frozenset[str] = frozenset()  # That it may take besides its own.


class Remake(NamedTuple):
    """The `how` of an image's option."""

    image: StoredImage
    way: ImageOption | Setting
    errors: Mapping[Path | None, float]  # In each model that shows it, or else on its own.


_Showing = tuple[tuple[StoredImage, ...], Path | None]  # Images, and the model that judges them.


def images_under(shop: Workshop, content: Content, bounds: Iterable[Bound]) -> list[StoredImage]:
    """Those that the user lets change."""
    resources: dict[str, set[str]] = {}
    for bound in (bound for bound in bounds if bound.resource in OF_IMAGES):
        for image in (image for charge in bound.charges for image in charge.item.asset.images):
            if image.side > bound.side:
                resources.setdefault(image.name, set()).add(bound.resource)
    found: dict[tuple[Path, str], StoredImage] = {}
    for name in sorted(resources):
        if image := _stored(shop, content, name):
            image = found.setdefault((image.file, sha256(image.data) if image.is_inside else ""), image)
            image.names.append(name)
            image.resources |= resources[name]
    return list(found.values())


def _stored(shop: Workshop, content: Content, name: str) -> StoredImage | None:
    """None also for an image that an engine makes, such as a gradient."""
    is_inside = not content.source.is_file(content.path(name))
    file = content.path(name.rpartition("#")[0] if is_inside else name)
    file = content.first_name(content.checked.draft.given_name(file))
    if file not in content.holders or is_inside != is_model(file):
        return None
    why = why_not_rewritten(shop, content, file) if is_inside else content.why_fixed(file) or why_unread(content, file)
    if why:
        shop.kept[file] = why
        return None
    for texture in content.library.model(file).textures:
        if texture.blob and (texture.header.name == name or not is_inside):
            data = content.read_blob(texture.blob)
            models = [file] if is_inside else content.model_users.get(file, [])
            return StoredImage(file, data, texture.header, is_inside, models=models)
    return None


def is_free(shop: Workshop, content: Content, image: StoredImage) -> bool:
    """Whether it may move to another file, because all that names it can be rewritten."""
    is_known = not image.is_inside and (image.file in content.items or content.is_placed(image.file))
    if is_known or content.has_settings(image.file):
        return False
    return all(content.is_gltf(model) and not why_not_rewritten(shop, content, model) for model in image.models)


class ImageMenus:
    """Options with their bytes are slow to list, so one model's job does that, and the others only judge them."""

    def __init__(self, shop: Workshop, content: Content, bounds: Sequence[Bound]) -> None:
        self._shop, self._content = shop, content
        images = images_under(shop, content, bounds)
        _learn_roles(shop, content, images)
        self._studies: dict[StoredImage, ImageStudy] = {}
        self._settings: dict[StoredImage, list[Setting]] = {}
        for image in images:
            if found := _settings(shop, content, image):
                self._settings[image], stored = found, [found[0].stored_before, *(each.stored for each in found)]
                self._studies[image] = ImageStudy(image.data, image.role, settings=stored)
            elif shop.in_place:
                shop.kept[image.file] = "it has no import settings that would make it lighter"
            else:
                self._studies[image] = ImageStudy(image.data, image.role, image.encodings, "size" in image.resources)
        self.first_jobs = self._jobs(
            (image, study, model)
            for image, study in self._studies.items()
            for model in _viewers(image)[: 1 if study.with_bytes else None]
        )
        """They can be run early, with other jobs for the same models."""

    def menus(self) -> list[Menu]:
        firsts, rest = _judged(self._shop, self.first_jobs), []
        ways: dict[StoredImage, Sequence[Any]] = {}
        for (image, _), found in firsts.items():
            ways[image] = self._settings.get(image) or [ImageOption(*each) for each in found["options"]]
            study = self._studies[image]._replace(options=None if image in self._settings else ways[image])
            if study.with_bytes:
                rest += [(image, study, model) for model in _viewers(image)[1:]]
        judged = firsts | _judged(self._shop, self._jobs(rest))
        menus = (_menu(self._shop, self._content, image, each, judged) for image, each in ways.items())
        return [menu for menu in menus if menu and len(menu.options) > 1]

    def _jobs(self, wanted: Iterable[tuple[StoredImage, ImageStudy, Path | None]]) -> dict[_Showing, ImageLosses]:
        """One for each model."""
        groups: dict[Path | StoredImage, list[tuple[StoredImage, ImageStudy, Path | None]]] = {}
        for row in wanted:
            groups.setdefault(row[2] or row[0], []).append(row)
        jobs, content = {}, self._content
        for rows in groups.values():
            images, studies, (model, *_) = zip(*rows, strict=True)
            name, bundle = content.name(model or images[0].file), model and content.bundle(model)
            jobs[images, model] = ImageLosses(name, bundle, studies, self._shop.max_error)
        return jobs


def _viewers(image: StoredImage) -> Sequence[Path | None]:
    return image.models or [None]


def _learn_roles(shop: Workshop, content: Content, images: Sequence[StoredImage]) -> None:
    models = {model for image in images for model in image.models if not why_unread(content, model)}
    jobs = {model: Survey(content.name(model), content.bundle(model)) for model in sorted(models)}
    surveys = {model: found.facts for model, found in shop.run("Reading", jobs).items() if isinstance(found, Answer)}
    roles: dict[tuple[Path, str], list[Role]] = {}
    for model, facts in surveys.items():
        for digest, role in facts["roles"]:
            roles.setdefault((model, digest), []).append(Role(*role))
    for image in images:
        digest = sha256(image.data)
        uses = [role for model in image.models for role in roles.get((model, digest), [UNKNOWN])]
        image.role = joint_role(uses or [Role()])
        image.models = [model for model in image.models if model in surveys]
        if image.is_inside or (image.models and is_free(shop, content, image)):
            allowed = [content.extensions(model).union(surveys[model]["extensions"]) for model in image.models]
            encodings = (to for name, to in _EXTENSIONS.items() if all(name in each for each in allowed))
            image.encodings = frozenset({"png", "jpeg", *encodings})


def _settings(shop: Workshop, content: Content, image: StoredImage) -> list[Setting]:
    """They are preferred, since the file stays whole, but they do not make it any smaller on disk."""
    if image.is_inside or ("size" in image.resources and not shop.in_place) or not content.has_settings(image.file):
        return []
    return setting_options(content.library, image.file, content.pricing(image.file))


def _judged(shop: Workshop, jobs: Mapping[_Showing, ImageLosses]) -> dict[tuple[StoredImage, Path | None], Any]:
    """An image that one of its models cannot judge is kept."""
    judged = {}
    for (images, model), outcome in shop.run("Trying smaller images", jobs).items():
        for number, image in enumerate(images):
            found = outcome.facts[number] if isinstance(outcome, Answer) else {"fault": outcome.predicate}
            if "fault" in found:
                shop.kept[image.file] = f"{image.names[0] if image.is_inside else 'it'} {found['fault']}"
            else:
                judged[image, model] = found
    return judged


def _menu(
    shop: Workshop, content: Content, image: StoredImage, ways: Sequence[Any], judged: Mapping[Any, Any]
) -> Menu | None:
    viewers = _viewers(image)
    if any((image, model) not in judged for model in viewers):
        return None
    weights = {model: max(content.weight(model or image.file), _own_weight(content, image)) for model in viewers}
    options = [Option()]
    for number, way in enumerate(ways):
        errors = {model: judged[image, model]["errors"][number] for model in viewers}
        if max(errors.values()) > shop.max_error:
            continue
        how, loss = Remake(image, way, errors), sum(weights[model] * error**2 for model, error in errors.items())
        loss += _HALVING * _halvings(image, way) * max(weights.values())
        if isinstance(way, Setting):
            options.append(Option(how, loss, image=partial(_as_imported, way)))
        elif _is_safe(content, image, way):
            size = 0 if way.bytes is None else (way.bytes - len(image.data)) * len(image.names)
            options.append(Option(how, loss, {"size": size}, partial(_as_changed, way)))
    if len(options) == 1 and any(isinstance(way, Setting) for way in ways):
        shop.kept[image.file] = "each lighter import setting loses more than `--max-error`"
    elif len(options) == 1 and not _may_be_resized(content, image):
        shop.kept[image.file] = "a scene or its import settings may address it by its pixels"
    return Menu(options, images=image.names)


def _halvings(image: StoredImage, way: ImageOption | Setting) -> float:
    sizes = way.stored if isinstance(way, Setting) else [way]
    return max(0, math.log2(image.header.width * image.header.height / min(s.width * s.height for s in sizes)))


def _own_weight(content: Content, image: StoredImage) -> float:
    return 0 if image.is_inside else content.stated_weight([image.file])


def _is_safe(content: Content, image: StoredImage, way: ImageOption) -> bool:
    return (way.width, way.height) == (image.header.width, image.header.height) or _may_be_resized(content, image)


def _may_be_resized(content: Content, image: StoredImage) -> bool:
    """Sprites, tiles and their regions are measured in pixels, where a model's UVs are not."""
    return bool(image.models) or not (content.is_placed(image.file) or content.has_settings(image.file))


def _as_imported(setting: Setting, _: Image) -> Image:
    return setting.asset.images[0]


def _as_changed(way: ImageOption, image: Image) -> Image:
    if not image.imported:
        return way.applied_to(image)
    width, height = min(way.width, image.width), min(way.height, image.height)
    levels = image.levels and min(image.levels, chain_length(width, height))
    return replace(image, width=width, height=height, levels=levels, largest=None)


def sound_menus(content: Content, bounds: Sequence[Bound]) -> Iterator[Menu]:
    """How Unity loads a sound changes its memory, and nothing that is heard."""
    charges = [charge for bound in bounds if bound.resource == "mem" for charge in bound.charges]
    files = {file for charge in charges if charge.item.asset.data_on for file in content.parts(charge.path)}
    for file in sorted(files):
        if is_sound(file) and content.has_settings(file) and not content.why_fixed(file):
            now = content.figures(file)["mem"]
            settings = setting_options(content.library, file, content.pricing(file))
            if settings:
                yield Menu([Option(), *(Option(each, adds={"mem": each.memory - now}) for each in settings)], file)
