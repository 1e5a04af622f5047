"""Packs rectangles into as few and as small pages as it can."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Place(NamedTuple):
    item: int  # Which of the sizes.
    x: int
    y: int
    width: int
    height: int


def pages_of(sizes: Sequence[tuple[int, int]], side: int) -> list[list[Place]]:
    """A size is a width and a height. One that is over `side` gets a page that is too large."""
    if not sizes:
        return []
    places = [Place(item, 0, 0, *size) for item, size in enumerate(sizes)]
    places.sort(key=lambda place: (-place.height, -place.width))
    square = math.isqrt(sum(place.width * place.height for place in places))
    widest = max(place.width for place in places)
    widths = {side, *(min(side, max(square * eighths // 8, widest)) for eighths in range(8, 17, 2))}
    tries = (_packed(places, width, side) for width in sorted(widths))
    return min(tries, key=lambda pages: (len(pages), sum(math.prod(page_size(page)) for page in pages)))


def page_size(page: Sequence[Place]) -> tuple[int, int]:
    return max(place.x + place.width for place in page), max(place.y + place.height for place in page)


def _packed(places: list[Place], width: int, height: int) -> list[list[Place]]:
    """Each takes the first gap that it fits, and leaves the gaps beside and below it. The tallest come first."""
    pages: list[list[Place]] = []
    gaps: list[tuple[int, int, int, int, int]] = []  # A page, and a rectangle of it.
    narrowest, lowest = min(place.width for place in places), places[-1].height
    for place in places:
        index = next((n for n, gap in enumerate(gaps) if gap[3] >= place.width and gap[4] >= place.height), len(gaps))
        if index == len(gaps):
            gaps.append((len(pages), 0, 0, width, height))
            pages.append([])
        page, x, y, across, down = gaps[index]
        pages[page].append(place._replace(x=x, y=y))
        beside = page, x + place.width, y, across - place.width, place.height
        below = page, x, y + place.height, across, down - place.height
        gaps[index : index + 1] = [gap for gap in (beside, below) if gap[3] >= narrowest and gap[4] >= lowest]
    return pages
