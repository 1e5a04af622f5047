"""Finds what would stop the build of a game whose scenes have been fitted.

Nothing is encoded or baked, unless the package could fit only by being compressed.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ...compiler.budget import Fit
from ...compiler.jobs.runner import Jobs
from ...report.diagnostic import InputError
from ...report.findings import Findings
from ...scene.game import Game
from ...scene.sprites import Frame
from ..run import Run
from ..scene import Fitted, check_scene

if TYPE_CHECKING:
    from ...compiler.lower import Lowered
    from ...specs.target import Target
    from ..waivers.review import Review


def rehearse(run: Run, game: Game, target: Target | None, fitted: Iterable[Fitted], review: Review | None) -> Findings:
    findings, identity = Findings(), run.source.identity
    sound: dict[Path, Fit] = {identity(each.fit.constraints.path): each.fit for each in fitted if each.can_be_lowered}
    fits = {name: sound[identity(path)] for name, path in game.scenes.items() if identity(path) in sound}
    with findings.guard():
        _verify_pixels(run.jobs, fits.values())
    if len(fits) < len(game.scenes):  # Its faults have been told.
        return findings
    with findings.guard():
        _check_kept_variables(fits.values())
        if target and not target.planned:
            findings += _last_passes(run, game, target, fits, review)
    return findings


def _check_kept_variables(fits: Iterable[Fit]) -> None:
    if scenes := [fit.legal.scene for fit in fits if fit.legal.scene.has_behaviour]:
        from ...compiler.logic.kept import kept_variables
        from ...scene.behaviour.graph import graph_of

        kept_variables(graph_of(scene.module) for scene in scenes)


def _verify_pixels(jobs: Jobs, fits: Iterable[Fit]) -> None:
    """The budget pass has decoded the images that may be reduced."""
    pictures = []
    for legal in (fit.legal for fit in fits):
        pictures += [need.picture for need in legal.textures if not need.leeway.textures]
        pictures += [cell.piece.picture for _, cell in legal.atlas.cells.values() if isinstance(cell.piece, Frame)]
        if (sky := legal.scene.sky) and not isinstance(sky.source, str):
            pictures.append(sky.source)
    if pictures:
        from ...compiler.jobs.textures import VerifyPixels

        jobs.run([VerifyPixels(picture) for picture in dict.fromkeys(pictures)])


def _last_passes(run: Run, game: Game, target: Target, fits: Mapping[str, Fit], review: Review | None) -> Findings:
    """They run only where a bound cannot clear the game."""
    from ...compiler.graph.features import can_be_played

    if not can_be_played(target):
        return Findings()
    from .games import limits_of

    split, whole = limits_of(run, game, target, is_split=True), limits_of(run, game, target, is_split=False)
    from ...compiler.bounds import surely_lowers, surely_packs

    packs = surely_packs(game, target, fits, split, whole)
    if packs and surely_lowers(target, fits.values()):
        return Findings()
    from ...compiler.last_passes import lowered_game, packed_game
    from .packed import recheck

    fits = {name: _unfolded(run, fit) for name, fit in fits.items()}
    lowered = lowered_game(run.source, run.jobs, game, target, fits, blank=True)
    findings = Findings(list(lowered.diagnostics))
    if packs:
        return findings

    def rechecked(lowered: Lowered) -> Findings:
        found = Findings()
        with found.guard():
            _, packed = packed_game(run.source, game, target, fits, lowered, split)
            found += recheck(run, game, target, fits, lowered, packed, review)
        return found

    found = rechecked(lowered)
    if found.diagnostics and target.is_downloaded:  # Only the real bytes can tell whether it fits once compressed.
        found = rechecked(lowered_game(run.source, run.jobs, game, target, fits, offline=True))
    findings += found
    return findings


def _unfolded(run: Run, fit: Fit) -> Fit:
    """A patch is judged on a folded scene, which has the same figures but cannot be packed."""
    if not fit.legal.scene.folded:
        return fit
    run.library.forget(fit.constraints.path)
    findings = check_scene(run, fit.constraints)
    if not (fitted := findings.evidence_of(Fitted)):
        raise InputError(*findings.diagnostics)
    return fitted[0].fit
