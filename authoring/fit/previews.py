"""Pictures of the changed files before and after, which only the HTML report asks for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image

from ...assets.decoded.pixels import decode_pixels
from ...assets.formats import is_model
from ...geometry.blocks import Pixels
from ...reduction.images.files import image_file
from ...reduction.loss import previews
from ...report.breakdowns import Preview
from ...report.diagnostic import InputError
from ...report.fits import FitResult
from ...report.text.fits import MOST_PREVIEWS, changed_files
from .bundle import Bundle
from .content import Content
from .import_settings import Stored, stored_now, stored_pixels
from .job import Answer, FitJob
from .stage import Workshop

_SIDE = 320


@dataclass(frozen=True)
class _OfModel(FitJob):
    before: Bundle
    after: Bundle
    effort = 5.0

    def answer(self) -> Answer:
        pictures = previews(self.before.flat(), self.after.flat(), _SIDE)
        return Answer(blobs=[image_file(each, "png", None) for each in pictures])


@dataclass(frozen=True)
class _OfImage(FitJob):
    """Its middle, texel for pixel, since the whole at this size would hide what was lost."""

    files: Sequence[bytes]
    stored: Sequence[tuple[Stored, ...]]  # What an engine makes of each, if it imports them.

    def answer(self) -> Answer:
        pictures = [decode_pixels(data) for data in self.files]
        pictures = [stored_pixels(each, as_) if as_ else each for each, as_ in zip(pictures, self.stored, strict=True)]
        height, width = pictures[0].shape[:2]
        return Answer(blobs=[image_file(_middle(each, width, height), "png", None) for each in pictures])


def _middle(pixels: Pixels, width: int, height: int) -> Pixels:
    """Of the picture as it would be at this size."""
    across, down = min(width, _SIDE), min(height, _SIDE)
    left, top = (width - across) // 2, (height - down) // 2
    x, y = pixels.shape[1] / width, pixels.shape[0] / height
    box = left * x, top * y, (left + across) * x, (top + down) * y
    return np.array(PIL.Image.fromarray(pixels).resize((across, down), PIL.Image.Resampling.BILINEAR, box))


def previews_of(shop: Workshop, results: Sequence[FitResult], before: Content, after: Content) -> list[Preview]:
    jobs: dict[str, FitJob] = {}
    for result in changed_files(results)[:MOST_PREVIEWS]:
        with suppress(InputError):
            if job := _job(before.path(result.file), before, after):
                jobs[result.file] = job
    with shop.jobs:
        outcomes = shop.run("Drawing", jobs)
    return [Preview(name, *outcome.blobs) for name, outcome in outcomes.items() if isinstance(outcome, Answer)]


def _job(path: Path, before: Content, after: Content) -> FitJob | None:
    if is_model(path):
        return _OfModel(before.name(path), before.bundle(path), after.bundle(path))
    if not (before.library.measure(path).images and path in after.holders):
        return None
    states = before, after
    stored = [stored_now(each.library, path, each.pricing(path)) if each.has_settings(path) else () for each in states]
    return _OfImage(before.name(path), [each.read(path) for each in states], stored)
