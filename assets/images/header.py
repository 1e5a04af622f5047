"""What every image reader returns."""

from typing import NamedTuple

from ...specs.formats import RGBA8, BlockFormat


class Header(NamedTuple):
    """The fields of `Image` that come from the bytes alone."""

    width: int
    height: int
    encoding: str
    stored_as: BlockFormat | None = RGBA8
    levels: int | None = None
    layers: int = 1
    depth: int = 1
