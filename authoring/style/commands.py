"""`me style measure` and `me style check`."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...checkers.content.files import distinct, expand
from ...checkers.outputs import output_of, write
from ...checkers.run import Run
from ...project.outputs import STYLE, STYLE_SHEET
from ...project.root import project_around, root_of
from ...project.source import relative
from ...report.diagnostic import Place
from ...report.findings import Findings
from ...report.styles import StyleResult
from ...report.words import listed
from ...scene.formats import is_scene
from ...specs.style import DEFAULT_VIEWS, TOLERANCES, VERSION, Style, read_style
from .critic import Critique, critique, styles_in, styles_over
from .frames import frames_of
from .measures import measures_of, palette_of
from .rules import BAD_OUTPUT, NOTHING_TO_JUDGE
from .sheet import sheet_of


def measure(run: Run, references: Sequence[Path], file: Path, scenes: Sequence[str] = ()) -> Findings:
    """Writes the style that has each reference within all its ranges. A bad reference leaves it unwritten."""
    findings, pictures = Findings(), []
    with findings.guard():
        output = _checked_output(run, file, references)
        for path in (references := distinct(run.source, references)):
            with findings.guard():
                pictures += [frame.picture for frame in frames_of(run, path, DEFAULT_VIEWS)]
        if findings.diagnostics:
            return findings
        palette = palette_of(pictures)
        figures = [{name: each.figure for name, each in measures_of(one, palette).items()} for one in pictures]
        ranges = {name: (min(f[name] for f in figures), max(f[name] for f in figures)) for name in TOLERANCES}
        ranges |= {name: (0.0, ranges[name][1]) for name in ("off_palette", "unused_palette")}  # Less is no fault.
        result = StyleResult(file.stem, output, len(pictures), palette, ranges)
        root = root_of(file, run.source.cwd)
        findings += write(run, file, STYLE, _as_yaml(result, [relative(root, each) for each in references], scenes))
        if not findings.fails():
            findings.results.append(result)
    return findings


def _checked_output(run: Run, file: Path, references: Sequence[Path]) -> str:
    output = output_of(run, file, STYLE)
    if not references:
        raise NOTHING_TO_JUDGE.error(None, "a style is measured from at least one picture")
    if file.suffix.lower() not in (".yaml", ".yml"):
        raise BAD_OUTPUT.error(Place(output.name), f"a style is written as YAML, and {output.name} is not .yaml")
    output.check_apart_from(references)
    output.check()
    return output.name


def _as_yaml(style: StyleResult, references: Sequence[str], scenes: Sequence[str]) -> str:
    def items(key: str, texts: Sequence[str]) -> list[str]:
        return [f"{key}:", *(f"  - {json.dumps(text, ensure_ascii=False)}" for text in texts)] if texts else []

    lines = ["kind: style", f"version: {VERSION}", *items("scenes", scenes), *items("references", references)]
    lines += ["palette:", *(f'  "{color}": {part:g}' for color, part in style.palette.items())]
    lines += [f"{name}: [{least:g}, {most:g}]" for name, (least, most) in style.ranges.items()]
    return "\n".join(lines) + "\n"


def check(run: Run, paths: Sequence[Path], style: str | None = None, sheet: Path | None = None) -> Findings:
    """With no paths, every scene that a style names is judged."""
    findings = Findings()
    with findings.guard():
        if sheet:
            output = output_of(run, sheet, STYLE_SHEET)
            if sheet.suffix.lower() != ".png":
                raise BAD_OUTPUT.error(Place(output.name), f"the picture is a PNG, and {output.name} is not .png")
            output.check_apart_from(paths)
            output.check()
        chosen = read_style(run.catalog.find("style", style, run.project, run.source.cwd)) if style else None
        for path in distinct(run.source, paths):
            with findings.guard():
                for each in [chosen] if chosen else _styles_for(run, path):
                    findings += critique(run, each, path)
        if not paths:
            findings += _check_own_scenes(run, [chosen] if chosen else styles_in(run, run.project))
        critiques = findings.evidence_of(Critique)
        if sheet and critiques:
            findings += write(run, sheet, STYLE_SHEET, sheet_of(critiques))
    return findings


def _styles_for(run: Run, path: Path) -> list[Style]:
    """Those that name it, or else the project's only one."""
    if is_scene(path) and (naming := styles_over(run, path)):
        return naming
    styles = styles_in(run, project_around(run.source, path.parent)) or styles_in(run, run.project)
    if len(styles) != 1:
        name, names = run.source.name(path), [style.name for style in styles]
        advice = f"Choose {listed(names, 'or')} with `--style`." if names else "`me style measure` makes one."
        raise NOTHING_TO_JUDGE.error(Place(name), f"no style names {name}", subjects=[name], help=advice)
    return styles


def _check_own_scenes(run: Run, styles: Sequence[Style]) -> Findings:
    if not any(style.scenes for style in styles):
        advice = "Name a scene or a picture, or give a style `scenes`." if styles else "`me style measure` makes one."
        message = "no style has `scenes`" if styles else "there is no style here"
        raise NOTHING_TO_JUDGE.error(styles[0].place if styles else None, message, help=advice)
    findings = Findings()
    for style in styles:
        files, unmatched = expand(run, style.root, style.scenes)
        findings += unmatched
        scenes = list(filter(is_scene, files))
        if files and not scenes:
            message = f"the `scenes` of {style.name} match no MIR scene"
            findings.diagnostics.append(NOTHING_TO_JUDGE.at(style.scenes[0].place, message))
        for scene in scenes:
            findings += critique(run, style, scene)
    return findings
