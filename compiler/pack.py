"""Pass 7: the package's files, and whose every byte is."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from posixpath import dirname, join

from ..engine.pack.content import PHYSICS
from ..engine.pack.format import stored_size, write_pack
from ..engine.pack.index import HEADER_SIZE
from ..engine.pack.manifest import MAIN, MANIFEST, FileRecord, Manifest, SceneRecord
from ..report.builds import Share
from ..scene.game import Game
from ..specs.target import Target
from .link import Linked
from .lower import Lowered
from .output import pack_path
from .physics.entry import parted
from .web.files import player_files


@dataclass(frozen=True)
class Packed:
    manifest: Manifest
    files: Mapping[str, bytes]  # All but the manifest.
    shares: tuple[Share, ...]  # Largest first. They add up to the package's size.

    @property
    def sizes(self) -> dict[str, int]:
        return {MANIFEST: len(self.manifest.to_bytes())} | {path: len(data) for path, data in self.files.items()}

    def sizes_in(self, part: str) -> dict[str, int]:
        """Each part has a folder of its own, and the main one's is the package's."""
        return {path: size for path, size in self.sizes.items() if dirname(path) == dirname(self.manifest.packs[part])}


def pack(lowered: Lowered, linked: Linked, links: Mapping[str, tuple[str, ...]], target: Target, game: Game) -> Packed:
    suffix = ".bin" if target.platform == "wechat" else ".pack"  # WeChat uploads only the suffixes that it knows.
    entries, beside = dict(lowered.entries), {}
    if PHYSICS in entries:
        entries[PHYSICS], beside = parted(entries[PHYSICS])
    packs = {part: write_pack(entries[id] for id in ids) for part, ids in linked.parts.items()}
    paths = {part: pack_path(part, data, suffix) for part, data in packs.items()}
    scenes = {name: SceneRecord(parts, links[name]) for name, parts in linked.needs.items()}
    lengths = {part: len(data) for part, data in packs.items()}
    held = {part: [lowered.entries[id] for id in ids] for part, ids in linked.parts.items()}
    player = player_files(target, game, held, scenes, paths, lengths)
    files = {paths[part]: data for part, data in packs.items()} | player
    for part in (part for part, ids in linked.parts.items() if PHYSICS in ids):
        files |= {join(dirname(paths[part]), name): data for name, data in beside.items()}
    manifest = Manifest(
        target=target.name,
        platform=target.platform,
        entry=next(iter(linked.needs)),
        scenes=scenes,
        packs=paths,
        files={path: FileRecord.of(data) for path, data in files.items()},
    )
    sizes = Counter({(MANIFEST, "format", MAIN): len(manifest.to_bytes())})
    part_in = {dirname(path): part for part, path in paths.items()}
    sizes.update({(path, "player", part_in[dirname(path)]): len(data) for path, data in player.items()})
    for part, ids in linked.parts.items():
        sizes[paths[part], "format", part] += HEADER_SIZE
        for id in ids:
            size = stored_size(entries[id]) + sum(map(len, beside.values())) if id == PHYSICS else linked.sizes[id]
            sizes[entries[id].source or id, entries[id].kind, part] += size
    shares = sorted((Share(*key, size) for key, size in sizes.items()), key=lambda s: (-s.size, s.source, s.content))
    return Packed(manifest, files, tuple(shares))


def dump(packed: Packed) -> list[str]:
    return [
        *(f"{size:>12,}  {path}" for path, size in packed.sizes.items()),
        "",
        *(f"{share.size:>12,}  {share.content} of {share.source}, in {share.part}" for share in packed.shares),
    ]
