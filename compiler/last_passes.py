"""The three passes that follow the budget."""

from collections.abc import Mapping
from dataclasses import replace

from ..engine.pack.content import PHYSICS
from ..engine.pack.manifest import MAIN
from ..project.source import Source
from ..scene.game import Game
from ..specs.measures import Limit
from ..specs.target import Target
from . import link, lower, pack
from .budget import Fit
from .compress import compressed
from .jobs.runner import Jobs
from .naming import Origins
from .physics.entry import module_entry
from .web.files import SUBPACKAGE_SCRIPT, part_script


def lowered_game(
    source: Source,
    jobs: Jobs,
    game: Game,
    target: Target,
    fits: Mapping[str, Fit],
    blank: bool = False,
    offline: bool = False,
) -> lower.Lowered:
    """With `blank`, nothing is encoded, baked or compressed, and no entry is smaller than it will be.

    With `offline`, the physics module, which may have to be fetched, is blank.
    """
    lowered = lower.lower(jobs, target, fits, _leads(source, game, fits), Origins(game.root, source.cwd), blank)
    entries = dict(lowered.entries)
    if target.is_downloaded and not blank:
        entries = {id: compressed(entry) for id, entry in entries.items()}
    if any(PHYSICS in entry.deps for entry in entries.values()):
        entries[PHYSICS] = module_entry(target, is_stand_in=blank or offline)
    return replace(lowered, entries=entries)


def packed_game(
    source: Source,
    game: Game,
    target: Target,
    fits: Mapping[str, Fit],
    lowered: lower.Lowered,
    part_limits: Mapping[str, Limit],
) -> tuple[link.Linked, pack.Packed]:
    links = {name: tuple(dict.fromkeys(scenes.values())) for name, scenes in _leads(source, game, fits).items()}
    limits = {name: limit.number for name, limit in part_limits.items()}
    room, room_in_others = limits.get(MAIN), limits.get("subpackage")
    if room_in_others and target.platform == "wechat":
        room_in_others -= len(SUBPACKAGE_SCRIPT)
    scripts = {id: len(part_script(target, [entry])) for id, entry in lowered.entries.items()}
    while True:  # The manifest and the player are in the main package, and grow with each part that leaves it.
        linked = link.link(lowered, list(fits), room, room_in_others, scripts)
        packed = pack.pack(lowered, linked, links, target, game)
        sizes = packed.sizes_in(MAIN)
        left = limits.get(MAIN, 0) - sum(size for path, size in sizes.items() if path != packed.manifest.packs[MAIN])
        if room is None or sum(sizes.values()) <= limits[MAIN] or left >= room:
            break
        room = left
    return linked, packed


def _leads(source: Source, game: Game, fits: Mapping[str, Fit]) -> dict[str, dict[str, str]]:
    """For each scene, the name of the scene that each of its links leads to."""
    names = {source.identity(path): name for name, path in game.scenes.items()}
    return {
        name: {id: names[source.identity(path)] for id, path in fit.legal.scene.links.items()}
        for name, fit in fits.items()
    }
