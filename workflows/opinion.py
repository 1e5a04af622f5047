"""What a vision model thinks of a frame. It is only ever a note."""

import json
import os
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import PIL.Image

from ..authoring.generate.providers.apis import AskModel
from ..authoring.generate.providers.connect import connect
from ..authoring.style.critic import Critique
from ..authoring.style.frames import frames_of
from ..authoring.style.rules import OPINION
from ..authoring.style.sheet import png_of
from ..checkers.run import Run
from ..project.source import absolute
from ..report.diagnostic import Diagnostic, InputError, Place
from ..report.findings import Findings
from ..specs.recipe import Message, Request
from ..specs.style import DEFAULT_VIEWS, Style

_MOST_REFERENCES, _SIDE, _MOST_TOKENS, _LONGEST = 4, 768, 2000, 1000
_SCHEMA = json.dumps({"type": "object", "properties": {"opinion": {"type": "string"}}, "required": ["opinion"]})
_BRIEF = (
    "You are an art director. The last picture is a frame of a game. Any before it are references for its style. In "
    "at most three sentences, say how the frame's style differs, and what to change first. Speak of shapes, "
    'proportions, materials and mood, and not of what is shown. Reply with JSON: {"opinion": "..."}'
)


def with_opinions(run: Run, judge: Callable[[], Findings], model: str, endpoint: str | None) -> Findings:
    """What `judge` finds, and a note for each frame. A model that is wrongly named is refused before any is drawn."""
    findings = Findings()
    with findings.guard():
        ask = connect(model, endpoint, os.environ)
        findings += judge()
        findings.diagnostics += [_opinion(run, ask, model, each) for each in findings.evidence_of(Critique)]
    return findings


def _opinion(run: Run, ask: AskModel, model: str, critique: Critique) -> Diagnostic:
    frame, style = critique.frame, critique.style
    facts = json.dumps({"style": style.name, "description": style.description, "palette": list(style.palette)})
    messages = Message("system", _BRIEF), Message("user", facts)
    said = None
    try:
        pictures = tuple(map(_shrunk, [*_references(run, style), frame.pixels]))
        reply = ask(Request(model, 0, "critic", None, {}, _MOST_TOKENS, messages, _SCHEMA, pictures=pictures))
        if reply.stop == "finished" and (said := _opinion_in(reply.text)):
            message = f"{model} says of {frame.title}: {said}"
        else:
            message = f"{model} gave no opinion of {frame.title}"
    except InputError as error:
        message = f"{model} gave no opinion of {frame.title}, because {error}"
    data = {"style": style.name, "view": frame.view, "model": model, "opinion": said}
    return OPINION.at(Place(frame.file), message, subjects=[frame.file], data=data)


def _references(run: Run, style: Style) -> list[np.ndarray]:
    """A spec cannot have a picture from outside its project sent away, and one that is gone is done without."""
    paths = (run.source.identity(absolute(style.root, each.text)) for each in style.references)
    own = [path for path in paths if path.is_relative_to(run.source.identity(style.root)) and run.source.is_file(path)]
    return [frame.pixels for path in own[:_MOST_REFERENCES] for frame in frames_of(run, path, DEFAULT_VIEWS)]


def _shrunk(pixels: np.ndarray) -> bytes:
    image = PIL.Image.fromarray(pixels)
    image.thumbnail((_SIDE, _SIDE))
    return png_of(image)


def _opinion_in(text: str) -> str:
    """As one line that a terminal only prints. A reply that is not JSON is taken as it is."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        text = str(json.loads(text[text.index("{") : text.rindex("}") + 1])["opinion"])
    return " ".join("".join(each if each.isprintable() else " " for each in text[:_LONGEST]).split())
