"""The stage that stores identical images once, in a file that all their models name."""

from collections.abc import Sequence
from pathlib import Path

from ...project.source import relative
from .bounds import Bound
from .bundle import sha256
from .choice import Choices, Menu, Option
from .content import Content
from .images import SUFFIXES, StoredImage, images_under, is_free
from .job import Answer
from .rewrite import NewImage
from .stage import Applied, Made, Workshop, rewrite, why_refused


class Sharing:
    """Each copy but the first has a menu: to stay, or to give way to the first."""

    def __init__(self, shop: Workshop, content: Content, bounds: Sequence[Bound]) -> None:
        self._shop, self._content = shop, content
        copies: dict[str, list[StoredImage]] = {}
        pooled = [bound for bound in bounds if len(bound.charges) > 1 and bound.resource != "texture_size"]
        for image in images_under(shop, content, pooled):
            # An avatar is loaded as one file.
            stands_alone = any(model.suffix.lower() == ".vrm" for model in image.models)
            if image.models and image.header.encoding in SUFFIXES and not stands_alone:
                copies.setdefault(sha256(image.data), []).append(image)
        self.menus: list[Menu] = []
        for images in (images for images in copies.values() if len(images) > 1):
            usable = [image for image in images if not content.has_settings(image.file)]
            free = [image for image in usable if is_free(shop, content, image)]
            if first := next((image for image in usable if not image.is_inside), None) or next(iter(free), None):
                self.menus += [self._menu(image, first) for image in free if image is not first]

    def _menu(self, image: StoredImage, first: StoredImage) -> Menu:
        gone = Option((image, first), adds={"size": -len(image.data)}, image=lambda _: None)
        return Menu([Option(), gone], images=image.names)

    def apply(self, choices: Choices) -> Applied:
        content, applied = self._content, Applied()
        moves: dict[StoredImage, tuple[Menu, Path]] = {}
        for menu, taken in choices.items():
            image, first = menu.options[taken].how
            moves[image] = menu, self._file_of(first)
            if first.is_inside:
                moves.setdefault(first, moves[image])
        by_model: dict[Path, list[StoredImage]] = {}
        for image in moves:
            for model in image.models:
                by_model.setdefault(model, []).append(image)
        jobs = {
            model: rewrite(self._shop, content, model, images=[_moved(model, each, moves[each][1]) for each in images])
            for model, images in by_model.items()
        }
        for model, outcome in self._shop.run("Sharing images", jobs).items():
            own = [moves[image] for image in by_model[model]]
            if why := why_refused(content, model, outcome, [file for _, file in own]):
                self._shop.kept[model], applied.is_whole = why, False
                for menu, _ in own:
                    menu.barred.add(1)
            elif isinstance(outcome, Answer):
                applied.add(content, model, outcome)
                applied.changes.setdefault(model, []).extend(
                    Made(menu, "share-image", image.names[0], f"now the same file as others: {content.name(file)}", 0.0)
                    for image, (menu, file) in zip(by_model[model], own, strict=True)
                )
        return applied

    def _file_of(self, first: StoredImage) -> Path:
        if not first.is_inside:
            return first.file
        return first.file.with_name(f"shared-{sha256(first.data)[:12]}{SUFFIXES[first.header.encoding]}")


def _moved(model: Path, image: StoredImage, file: Path) -> NewImage:
    old_path = None if image.is_inside else relative(model.parent, image.file)
    return NewImage(image.data, old_path, sha256(image.data), relative(model.parent, file))
