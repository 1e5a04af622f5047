"""Where each frame and glyph of a scene goes in its atlas. It needs sizes alone, so a check decodes no image."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..assets.image import Image
from ..assets.pricing import Pricing, texture_bytes
from ..engine.pack.sprites import PAGE_LEVELS
from ..geometry.packing import pages_of
from ..specs.formats import RGBA8, BlockFormat
from .fonts import Glyph, extent_of
from .sprites import Frame, Sprite, pieces_of

Piece = Frame | Glyph
ANY_SIDE = 16384  # With no target to set a limit.
ATLAS_MARK = "#atlas"  # A page is named by its scene, this, and its number.


class Cell(NamedTuple):
    """Its corners fall between blocks at every level, so no block or mip holds parts of two."""

    piece: Piece
    x: int
    y: int
    width: int  # With its padding.
    height: int
    channel: int = 0  # Of a glyph.


@dataclass(frozen=True, eq=False)
class Page:
    """One image of an atlas."""

    format: BlockFormat
    cells: tuple[Cell, ...]

    @cached_property
    def size(self) -> tuple[int, int]:
        return max(cell.x + cell.width for cell in self.cells), max(cell.y + cell.height for cell in self.cells)

    @cached_property
    def digest(self) -> str:
        cells = [(key_of(cell.piece), *cell[1:]) for cell in self.cells]
        return hashlib.sha256(ascii((self.format.name, cells)).encode()).hexdigest()

    @property
    def has_glyphs(self) -> bool:
        """If so, it has nothing else."""
        return isinstance(self.cells[0].piece, Glyph)

    def image(self, name: str) -> Image:
        return Image(self.digest, name, *self.size, "png", self.format, PAGE_LEVELS)

    @property
    def bytes(self) -> int:
        return texture_bytes(self.image(""), Pricing())


@dataclass(frozen=True, eq=False)
class Atlas:
    """Where a scene's sprites are packed."""

    pages: tuple[Page, ...] = ()
    users: tuple[tuple[str, ...], ...] = ()  # The nodes that need each page.
    cells: dict[tuple[object, ...], tuple[int, Cell]] = field(default_factory=dict)  # With its page, by `key_of`.

    def images(self, scene: str) -> tuple[Image, ...]:
        return tuple(page.image(f"{scene}{ATLAS_MARK}{number}") for number, page in enumerate(self.pages))


def key_of(piece: Piece) -> tuple[object, ...]:
    """By content, so that copies of a file share their cells, and scenes that show the same share their pages."""
    if isinstance(piece, Glyph):
        return "glyph", piece.font.digest, piece.text, piece.direction or ""
    return "frame", piece.picture.digest, piece.nearest, piece.rect


def size_of(piece: Piece) -> tuple[int, int]:
    return (extent_of(piece) if isinstance(piece, Glyph) else piece.rect)[2:]


def atlas_of(sprites: Sequence[Sprite], side: int = ANY_SIDE, block: BlockFormat = RGBA8) -> Atlas:
    """A piece with a side over `side` gets a page that is too large."""
    needs = {shows: {key_of(p): p for p in pieces_of(shows)} for shows in dict.fromkeys(s.shows for s in sprites)}
    kinds: dict[BlockFormat, list[Piece]] = {block: [], RGBA8: []}
    glyphs: list[Piece] = []
    for _, piece in sorted({key: piece for need in needs.values() for key, piece in need.items()}.items()):
        if isinstance(piece, Glyph):
            glyphs.append(piece)
        else:  # Compression would smear pixel art. And blocks of 6 do not reach the edge of a page of 4,096.
            kinds[RGBA8 if piece.nearest or max(_cell(piece, block)[3:]) > side else block].append(piece)
    frames = (_pages([_cell(piece, format) for piece in pieces], side, format) for format, pieces in kinds.items())
    pages = (*(page for some in frames for page in some), *_glyph_pages(glyphs, side))
    cells = {key_of(cell.piece): (number, cell) for number, page in enumerate(pages) for cell in page.cells}
    read = {shows: {cells[key][0] for key in need} for shows, need in needs.items()}
    users = tuple(tuple(each.node for each in sprites if number in read[each.shows]) for number in range(len(pages)))
    return Atlas(pages, users, cells)


def _cell(piece: Piece, format: BlockFormat) -> Cell:
    step = format.width << (PAGE_LEVELS - 1)
    return Cell(piece, 0, 0, *(-(-each // step) * step for each in size_of(piece)))


def _glyph_pages(glyphs: list[Piece], side: int) -> list[Page]:
    """Compression would make outlines wobble. With a glyph in each channel, they take no more room without it."""
    cells = sorted((_cell(glyph, RGBA8) for glyph in glyphs), key=lambda cell: (-cell.width // 8, -cell.height))
    stacks = {cells[first].piece: cells[first : first + 4] for first in range(0, len(cells), 4)}
    rooms = [
        Cell(top, 0, 0, max(c.width for c in stack), max(c.height for c in stack)) for top, stack in stacks.items()
    ]

    def filled(room: Cell) -> list[Cell]:
        return [room._replace(piece=cell.piece, channel=n) for n, cell in enumerate(stacks[room.piece])]

    pages = _pages(rooms, side, RGBA8)
    return [Page(RGBA8, tuple(cell for room in page.cells for cell in filled(room))) for page in pages]


def _pages(cells: list[Cell], side: int, format: BlockFormat) -> list[Page]:
    pages = pages_of([(cell.width, cell.height) for cell in cells], side)
    return [Page(format, tuple(cells[at.item]._replace(x=at.x, y=at.y) for at in page)) for page in pages]
