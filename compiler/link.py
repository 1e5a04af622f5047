"""Pass 6: splits the entries into a main package and subpackages, by which scene reaches what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..engine.pack.content import PHYSICS
from ..engine.pack.format import stored_size
from ..engine.pack.index import HEADER_SIZE
from ..engine.pack.manifest import MAIN
from ..report.words import byte_size, counted, listed
from .lower import Lowered
from .naming import fingerprint

_LEAVES_MAIN_FIRST = ("sound", "texture", "mesh")  # In the order that a first frame can best do without them.


@dataclass(frozen=True)
class Linked:
    parts: Mapping[str, tuple[str, ...]]  # The entries of each, `main` first.
    needs: Mapping[str, tuple[str, ...]]  # The parts of each scene.
    sizes: Mapping[str, int]  # Of each entry.


def link(
    lowered: Lowered, scenes: Sequence[str], main: int | None, subpackage: int | None, scripts: Mapping[str, int]
) -> Linked:
    """The first scene is the entry. `main` and `subpackage` are the bytes that a pack may have.

    `scripts` gives the bytes that go beside an entry, if it is in a subpackage.
    """
    sizes = {id: stored_size(entry) for id, entry in lowered.entries.items()}
    reach = {scene: lowered.needed_by(f"scene/{scene}") for scene in scenes}
    users: dict[str, list[str]] = {id: [] for id in sorted(lowered.entries)}
    for scene, ids in reach.items():
        for id in ids:
            users[id].append(scene)
    first = [id for id, reached in users.items() if not reached or reached[0] == scenes[0]]
    first = [id for id in first if id != PHYSICS]  # A first frame does not wait for it.
    kept = _within(first, lowered, sizes, main)
    groups: dict[tuple[str, ...], list[str]] = {}
    for id in (id for id in users if id not in kept):
        groups.setdefault(tuple(users[id]), []).append(id)
    parts = {MAIN: tuple(sorted(kept))}
    for sharers, ids in groups.items():
        for chunk in _chunks(ids, {id: sizes[id] + scripts.get(id, 0) for id in ids}, subpackage):
            stem = name = sharers[0] if len(sharers) == 1 else f"shared-{fingerprint(sharers)[:8]}"
            count = 1
            while name in parts:
                name = f"{stem}-{(count := count + 1)}"
            parts[name] = tuple(chunk)
    home = {id: part for part, ids in parts.items() for id in ids}
    needs = {scene: (MAIN, *sorted({home[id] for id in ids} - {MAIN})) for scene, ids in reach.items()}
    return Linked({MAIN: parts[MAIN]} | dict(sorted(parts.items())), needs, sizes)


def _within(ids: list[str], lowered: Lowered, sizes: Mapping[str, int], room: int | None) -> set[str]:
    """As much as fits, smallest first, so that the fewest things are missing from the first frame."""
    if room is None:
        return set(ids)
    kept = {id for id in ids if lowered.entries[id].kind not in _LEAVES_MAIN_FIRST}
    room -= HEADER_SIZE + sum(sizes[id] for id in kept)
    for id in sorted(
        set(ids) - kept, key=lambda id: (-_LEAVES_MAIN_FIRST.index(lowered.entries[id].kind), sizes[id], id)
    ):
        if sizes[id] <= room:
            kept.add(id)
            room -= sizes[id]
    return kept


def _chunks(ids: list[str], sizes: Mapping[str, int], room: int | None) -> Iterator[list[str]]:
    """First fit, largest first. An entry that is too large for any is left alone in one, for the check to name."""
    if room is None:
        yield ids
        return
    chunks: list[list[str]] = []
    free: list[int] = []
    for id in sorted(ids, key=lambda id: -sizes[id]):
        index = next((index for index, left in enumerate(free) if sizes[id] <= left), len(chunks))
        if index == len(chunks):
            chunks.append([])
            free.append(room - HEADER_SIZE)
        chunks[index].append(id)
        free[index] -= sizes[id]
    yield from chunks


def dump(linked: Linked) -> list[str]:
    lines = []
    for part, ids in linked.parts.items():
        scenes = listed([scene for scene, parts in linked.needs.items() if part in parts])
        size = byte_size(HEADER_SIZE + sum(linked.sizes[id] for id in ids))
        lines += [f"{part}: {counted(len(ids), 'entry', 'entries')}, {size}, for {scenes}", *(f"  {id}" for id in ids)]
    return lines
