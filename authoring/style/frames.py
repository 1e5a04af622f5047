"""The frames that are measured: pictures as they are, and scenes as they would ship, without their interface."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...assets.decoded.pixels import decode_pixels
from ...assets.fault import Fault
from ...assets.formats import format_of
from ...checkers.run import Run
from ...engine.kernel.loop import RATE
from ...engine.renderer.content import Content
from ...engine.renderer.reference.frame import draws_seen
from ...engine.renderer.snapshot import Snapshot
from ...engine.runtime.game import Game
from ...engine.runtime.logic.ports import SCREEN
from ...engine.runtime.viewpoint import Viewpoint
from ...report.diagnostic import InputError, Place
from ...scene.formats import is_scene
from ...specs.style import View
from ..stills import built_in_memory, stills
from .measures import Picture
from .rules import NOTHING_TO_JUDGE

_SIZE = 640, 360
_SMALLEST = 16


@dataclass(frozen=True, eq=False)
class Frame:
    file: str
    view: str | None
    pixels: np.ndarray
    picture: Picture
    nodes: np.ndarray | None = None  # For each pixel of `picture`, the id of the node that is seen there, or "".

    @property
    def title(self) -> str:
        return f"{self.file} ({self.view})" if self.view else self.file


def frames_of(run: Run, path: Path, views: Mapping[str, View]) -> list[Frame]:
    """Raises `InputError`."""
    return _of_scene(run, path, views) if is_scene(path) else [_of_picture(run, path)]


def _of_picture(run: Run, path: Path) -> Frame:
    name = run.source.name(path)

    def refusal(predicate: str, advice: str | None = None) -> InputError:
        return NOTHING_TO_JUDGE.error(Place(name), f"{name} {predicate}", subjects=[name], help=advice)

    if (format := format_of(path)) and format.has_nodes:
        raise refusal("is not a picture or a MIR scene", f"`me render {name} -o FILE.png` makes a picture of it.")
    try:
        pixels = decode_pixels(run.source.read(path))
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}") from error
    except Fault as fault:
        raise refusal(fault.predicate, fault.help) from fault
    if min(pixels.shape[:2]) < _SMALLEST:
        raise refusal(f"is under {_SMALLEST} pixels on a side")
    if not (picture := Picture.of(pixels)).opaque.any():
        raise refusal("is transparent all over")
    return Frame(name, None, pixels, picture)


def _of_scene(run: Run, path: Path, views: Mapping[str, View]) -> list[Frame]:
    """Its contract has it reduced as a build would."""
    name = run.source.name(path)
    package, findings = built_in_memory(run, path, name)
    if not package:
        raise InputError(*(each for each in findings.diagnostics if each.severity == "error"))
    frames = {}
    with package:
        game, steps = Game(package, given={SCREEN: _SIZE}), 0
        content = game.stage.content
        with stills(package, content, _SIZE) as camera:
            for label, view in sorted(views.items(), key=lambda item: item[1].time):
                while steps < round(view.time * RATE):
                    game.step()
                    steps += 1
                if game.stage.content is not content:
                    message = f"{name} has led to another scene by the time of the view `{label}`"
                    raise NOTHING_TO_JUDGE.error(Place(name), message, help="Give the view an earlier `time`.")
                game.stage.interface = None
                viewpoint = Viewpoint(view.position, view.look_at, view.fov, view.side)
                aim = viewpoint.aim(game.stage, _SIZE[0] / _SIZE[1]).camera() if viewpoint else None
                snapshot = game.stage.snapshot(aim)
                picture = Picture.of(pixels := camera.picture(snapshot))
                frames[label] = Frame(name, label, pixels, picture, _nodes_seen(content, snapshot, picture))
    return [frames[label] for label in views]


def _nodes_seen(content: Content, snapshot: Snapshot, picture: Picture) -> np.ndarray:
    height, width = picture.opaque.shape
    ids: list[str] = []
    for name, parent in zip(content.names, content.nodes["parent"].tolist(), strict=True):  # Parents come first.
        ids.append(name or (ids[parent] if parent >= 0 else ""))
    of_draws = np.array([*(ids[node] for node in snapshot.draws["node"].tolist()), ""], object)
    return of_draws[draws_seen(content, snapshot, width, height)]
