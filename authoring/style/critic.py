"""The critic: scores frames against a style, and says how and where they differ."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...checkers.content.files import matcher
from ...checkers.run import Run
from ...project.root import project_around
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.findings import Findings
from ...report.styles import CritiqueResult
from ...report.words import listed
from ...scene.resolve import resolve
from ...specs.style import Style, read_style
from .frames import Frame, frames_of
from .measures import Measured, hex_of, lacking, measures_of, nearest_color, oklab, srgb_of
from .rules import DIFFERS

_NINTHS = ("top left", "top", "top right", "left", "middle", "right", "bottom left", "bottom", "bottom right")
_WORTH_NAMING = 0.1  # Of a difference.
# By measure, and whether the frame has too much: what is wrong, and what mends it.
_WORDING = {
    ("off_palette", True): ("strays from the palette", "Change those materials, or the light on them."),
    ("off_palette", False): ("keeps closer to the palette than is wanted", "Add an accent."),
    ("unused_palette", True): ("lacks much of the palette", "Bring those colours into view."),
    ("unused_palette", False): ("shows more of the palette than is wanted", "Use fewer of its colours."),
    ("contrast", True): ("has too much contrast", "Raise the ambient light, or bring dark and light materials closer."),
    ("contrast", False): ("has too little contrast", "Use less ambient light or fog, and a stronger sun or shadows."),
    ("roughness", True): ("is too rough", "Use plainer textures, or fewer small details."),
    ("roughness", False): ("is too smooth", "Use textures with more grain, or add small details."),
    ("hardness", True): ("has edges that are too hard", "Use smooth normals, softer shadows, fog or bloom."),
    ("hardness", False): ("has edges that are too soft", "Use flat shading, sharper textures, and less fog or bloom."),
}


@dataclass(frozen=True, eq=False)
class Critique:
    """Evidence of a frame that was judged."""

    frame: Frame
    style: Style
    blame: dict[str, np.ndarray | None]  # For each measure that differs, how much of that is at each pixel.


def styles_over(run: Run, scene: Path) -> list[Style]:
    """The project's styles whose `scenes` match this one. Raises `InputError`."""
    styles = styles_in(run, project_around(run.source, scene.parent))
    return [style for style in styles if matcher(style.root, style.scenes)(scene)]


def styles_in(run: Run, root: Path | None) -> list[Style]:
    """Raises `InputError`: a spec that cannot be read might be the style that matters."""
    specs, faults = run.project_specs(root) if root else ([], Findings())
    if faults.diagnostics:
        raise InputError(*faults.diagnostics)
    return [read_style(spec) for spec in specs if spec.kind == "style"]


def critique(run: Run, style: Style, path: Path) -> Findings:
    """Of a scene or a picture. The evidence is a `Critique` for each frame."""
    findings = Findings()
    with findings.guard():
        for frame in frames_of(run, path, style.views):
            measured = measures_of(frame.picture, style.palette)
            excesses = {name: each.excess(measured[name].figure) for name, each in style.ranges.items()}
            strain = {name: abs(excess) / style.ranges[name].tolerance for name, excess in excesses.items()}
            blame = {name: _blame(measured[name], style, name) for name in strain if strain[name] > 1}
            faults = [_difference(run, path, frame, style, name, measured[name].figure, blame[name]) for name in blame]
            figures = {name: each.figure for name, each in measured.items()}
            ok = not Findings(faults).fails(run.settings.strict)
            result = CritiqueResult(frame.file, frame.view, style.name, _score(strain), figures, tuple(blame), ok)
            findings += Findings(faults, [result], [Critique(frame, style, blame)])
    return findings


def _score(strain: dict[str, float]) -> float:
    """One measure at the end of its tolerance halves it. It never reaches 0, so any step toward the style shows."""
    return math.floor(1000 / (1 + sum(each**2 for each in strain.values()))) / 1000


def _blame(measured: Measured, style: Style, name: str) -> np.ndarray | None:
    if measured.values is None or measured.weights is None:
        return None
    allowed = style.ranges[name]
    beyond = measured.values - allowed.most if measured.figure > allowed.most else allowed.least - measured.values
    blame = np.maximum(beyond, 0) * measured.weights
    return blame / blame.sum() if blame.any() else None


def _difference(
    run: Run, path: Path, frame: Frame, style: Style, name: str, figure: float, blame: np.ndarray | None
) -> Diagnostic:
    allowed = style.ranges[name]
    fault, remedy = _WORDING[name, figure > allowed.most]
    least, most = max(0, allowed.least - allowed.tolerance), min(1, allowed.most + allowed.tolerance)
    wanted = f"{style.name} allows {least:.2f} to {most:.2f}"
    regions, nodes = ([], []) if blame is None else (_regions(blame), _nodes(frame, blame))
    advice = []
    if blame is not None:
        where = f"mostly at the {listed(regions)}" if regions else "all over the frame"
        on = [f"`{node}`" if node else "the background" for node in nodes]
        advice.append(f"It is {where}, on {listed(on)}." if on else f"It is {where}.")
    colors = {}
    if name == "off_palette" and blame is not None and figure > allowed.most:
        for seen in map(hex_of, _stray_colors(frame, blame)):
            colors[seen], is_same = nearest_color(seen, style.palette)
            if is_same:
                advice.append(f"{seen} is in the palette, but covers too much of the frame.")
            else:
                advice.append(f"{seen} is {_unlike(seen, colors[seen])} the palette's nearest, {colors[seen]}.")
    elif name == "unused_palette" and figure > allowed.most:
        lacks = Counter({c: lack * style.palette[c] for c, lack in lacking(frame.picture, style.palette).items()})
        advice.append(f"It lacks {listed([color for color, lack in lacks.most_common(3) if lack])}.")
    named = [node for node in nodes if node]
    data = {"style": style.name, "view": frame.view, "measure": name, "value": figure}
    data |= {"range": [allowed.least, allowed.most], "tolerance": allowed.tolerance}
    return DIFFERS.at(
        _place(run, path, named),
        f"{frame.title} {fault}: its `{name}` is {figure:.2f}, and {wanted}",
        subjects=[frame.file],
        data=data | {"regions": regions, "nodes": named, "colors": colors},
        help="\n".join([*advice, remedy]),
        severity="error" if allowed.refuses else "warning",
    )


def _place(run: Run, path: Path, nodes: Sequence[str]) -> Place:
    if nodes and nodes[0] in (module := run.library.read(path, resolve).module).nodes:
        return module.place(nodes[0])
    return Place(run.source.name(path))


def _regions(blame: np.ndarray) -> list[str]:
    """The fewest ninths of the frame that hold most of it, or none if that takes more than three."""
    parts = np.array([cell.sum() for row in np.array_split(blame, 3) for cell in np.array_split(row, 3, axis=1)])
    order = np.argsort(-parts, kind="stable")
    needed = int(np.searchsorted(parts[order].cumsum(), 0.6)) + 1
    return [_NINTHS[each] for each in order[:needed]] if needed <= 3 else []


def _nodes(frame: Frame, blame: np.ndarray) -> list[str]:
    if frame.nodes is None:
        return []
    ids, which = np.unique(frame.nodes.ravel(), return_inverse=True)
    return ids[_greatest(np.bincount(which, blame.ravel()))].tolist()


def _stray_colors(frame: Frame, blame: np.ndarray) -> list[np.ndarray]:
    srgb, blame = frame.picture.srgb.reshape(-1, 3), blame.ravel()
    cells = (srgb >> 6).astype(int) @ [16, 4, 1]
    return [np.average(srgb, 0, blame * (cells == each)) for each in _greatest(np.bincount(cells, blame))]


def _greatest(parts: np.ndarray) -> list[int]:
    return [int(each) for each in np.argsort(-parts, kind="stable")[:3] if parts[each] >= _WORTH_NAMING]


def _unlike(color: str, other: str) -> str:
    """The way in which they differ most."""
    (lightness, a, b), (other_lightness, other_a, other_b) = oklab(srgb_of([color, other])).tolist()
    lighter, stronger = (lightness - other_lightness) / 2, math.hypot(a, b) - math.hypot(other_a, other_b)
    turned = math.sqrt(max(0, math.dist((a, b), (other_a, other_b)) ** 2 - stronger**2))
    ways = {"lighter than": lighter, "darker than": -lighter, "more vivid than": stronger, "greyer than": -stronger}
    ways["of another hue than"] = turned
    return max(ways, key=ways.__getitem__)
