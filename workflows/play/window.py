"""`me run`: a player in a window."""

import gc
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count

from ...engine.pack.package import Package
from ...engine.platform.window import Window
from ...engine.rhi.device import open_device
from ...engine.runtime.audio import Audio
from ...engine.runtime.host import Host
from ...engine.runtime.loading import extra_costs
from ...engine.runtime.player import Player
from ...report.diagnostic import Diagnostic
from ...report.findings import Findings
from ...report.model import finalised
from .reload import Patch, Rebuilder, error_lines
from .requests import PlayRequest, shaped_for

Tell = Callable[[Findings], object]

_LEAST_FRAME = 1 / 250  # Seconds. Without vsync, or while minimised, nothing else would hold the loop back.


def in_window(
    package: Package, built: Findings, request: PlayRequest, rebuilder: Rebuilder | None, tell: Tell, host: Host
) -> Findings:
    """Until the window is closed. Gives the fault that had stopped the game then, if one had."""
    with ExitStack() as stack:
        window = stack.enter_context(Window("MagicEngine", *shaped_for(host.script, 0, request.size)))
        size, opening = window.size if all(window.size) else request.size, partial(open_device, window=window)
        warnings: list[Diagnostic] = []
        audio = stack.enter_context(Audio(request.seed, warnings.append))
        player = Player(opening, package, request.scene, size, seed=request.seed, follow=audio.follow, host=host)
        stack.enter_context(player)
        player.viewpoint = request.viewpoint
        tell(_with_costs(player, replace(built, diagnostics=[*built.diagnostics, *warnings])))
        warnings.clear()
        title, unbuilt, told = "", (), ()
        for _ in count() if request.frames is None else range(request.frames):
            due, input = time.monotonic() + _LEAST_FRAME, window.poll()
            if window.should_close or "escape" in player.spare_keys(input):
                break
            if rebuilder:
                rebuilder.scene = player.scene.name
            if rebuilder and (made := rebuilder.take()):
                unbuilt = _patch(player, made, tell) if isinstance(made, Patch) else _swap(player, *made, tell)
                told = told if unbuilt else ()
            player.update(input)
            if not player.stopped:
                audio.feed()
            if warnings:
                tell(Findings([warnings.pop()]))
            if (trouble := player.trouble.diagnostics if player.trouble else ()) and trouble != told:
                tell(Findings(list(trouble)))
            told, player.faults = trouble, error_lines([*unbuilt, *trouble])
            if title != (title := f"{player.scene.name} on {player.scene.package.manifest.target} - MagicEngine"):
                window.set_title(title)
            if all(size := window.size):
                player.resize(size)
                player.scene.device.present(player.draw(), *size)
                window.swap()
            time.sleep(max(0, due - time.monotonic()))
        return Findings(list(player.stopped.diagnostics)) if player.stopped else Findings()


def _patch(player: Player, patch: Patch, tell: Tell) -> Sequence[Diagnostic]:
    with (findings := Findings()).guard():
        player.patch(patch.scene, patch.entries)
    if findings.diagnostics or patch.scene == player.scene.name:
        tell(findings)
    return findings.diagnostics


def _swap(player: Player, package: Package | None, built: Findings, tell: Tell) -> Sequence[Diagnostic]:
    """Gives the errors, if the old scene has to stay."""
    old, findings = player.scene.package, Findings()
    findings += built
    with findings.guard():
        if package:
            player.swap(package)
    if is_swapped := player.scene.package is package:
        old.close()
    tell(_with_costs(player, findings) if is_swapped else findings)
    gc.collect()  # A build leaves cycles, and the command line collects them only rarely.
    return () if is_swapped else [found for found in finalised(findings.diagnostics) if found.severity == "error"]


def _with_costs(player: Player, built: Findings) -> Findings:
    scene = player.scene
    return replace(
        built, diagnostics=[*built.diagnostics, *extra_costs(scene.package, scene.stage.content, scene.device)]
    )
