"""The critic's part in a job: its differences go back to the builders whose nodes they are on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

import numpy as np

from ...geometry.color import from_srgb
from ...report.diagnostic import Diagnostic, InputError
from ...report.findings import Findings
from ...report.styles import CritiqueResult
from ...specs.recipe import Exchange
from ...specs.style import Style, read_style
from ..agent.spec_document import SpecDocument
from ..rules import GAVE_UP
from ..style.rules import DIFFERS
from .builders import BUILDERS
from .conversation import Conversation, continued
from .draft import Draft
from .parts import Built, built
from .prompts import critique_message


def styles_for(draft: Draft, named: str | None) -> list[Style]:
    """The one that is named, and those whose `scenes` match. Raises `InputError`."""
    run, root, styles = draft.run(), draft.stage.root, []
    kinds = set()
    for path in run.catalog.files(root):
        with suppress(InputError):  # A project with no style must not be stopped by a spec that bears on nothing.
            kinds.add(SpecDocument(path, "", run.source.read(path)).table["kind"])
    if "style" in kinds:
        from ..style.critic import styles_over

        styles += styles_over(run, draft.scene.path)
    if named:
        styles.append(read_style(run.catalog.find("style", named, root, draft.stage.cwd)))
    return list({style.name: style for style in styles}.values())


def style_lines(styles: Sequence[Style]) -> str:
    """The critic names a colour in hexadecimal, and a material takes it as linear."""
    lines = []
    for style in styles:
        lines += [f"Keep to the style `{style.name}`. {style.description}".strip(), "Its colours, and each as linear:"]
        for color in style.palette:
            linear = from_srgb(np.array(list(bytes.fromhex(color[1:]))) / 255)
            lines.append(f"{color} {linear.round(3).tolist()}")
    return "\n".join(lines)


@dataclass(frozen=True)
class Review:
    differences: tuple[Diagnostic, ...] = ()
    frames: tuple[CritiqueResult, ...] = ()

    @property
    def score(self) -> float:
        return round(fmean(each.score for each in self.frames), 3)

    def is_better_than(self, other: "Review") -> bool:
        """A higher mean never pays for another measure that refuses."""
        return (-len(self.refusals), self.score) > (-len(other.refusals), other.score)

    @property
    def refusals(self) -> Mapping[tuple[object, ...], Diagnostic]:
        errors = (each for each in self.differences if each.severity == "error")
        return {(each.data["style"], each.data["view"], each.data["measure"]): each for each in errors}


def reviewed(draft: Draft, styles: Sequence[Style]) -> Review:
    """Raises `InputError` if the scene cannot be drawn."""
    if not styles:
        return Review()
    from ..style.critic import critique

    findings = Findings()
    for style in styles:
        findings += critique(draft.run(), style, draft.scene.path)
    if faults := [each for each in findings.diagnostics if each.severity == "error" and each.code != DIFFERS.code]:
        raise InputError(*faults)
    # Their places are in a draft that the user never sees.
    differences = (replace(each, _place=None) for each in findings.diagnostics if each.code == DIFFERS.code)
    return Review(tuple(differences), tuple(each for each in findings.results if isinstance(each, CritiqueResult)))


def refuse_worse(before: Draft, styles: Sequence[Style], review: Review) -> None:
    """As with any rule, a job need not mend a difference that the scene had, and may not widen one."""
    known = Review()
    if review.refusals and before.scene.data is not None:
        with suppress(InputError):
            known = reviewed(before, styles)
    earlier = {key: _excess(each) for key, each in known.refusals.items()}
    if worse := [each for key, each in review.refusals.items() if _excess(each) > earlier.get(key, 0)]:
        advice = "Nothing was written. Allow more `--revisions`, or say in the intent how it should look."
        raise InputError(*worse, GAVE_UP.at(None, "the builders did not bring the scene within its style", help=advice))


def _excess(difference: Diagnostic) -> float:
    (least, most), value = difference.data["range"], difference.data["value"]
    return max(least - value, value - most)


def revised(
    talk: Conversation, start: Draft, parts: Sequence[Built], styles: Sequence[Style], review: Review
) -> tuple[Sequence[Built], Review]:
    """One round, in which each builder that is to blame replies again. Only what the critic prefers is kept."""
    for name in _blamed(parts, review):
        index = next(n for n, each in enumerate(parts) if each.part.name == name)
        last = parts[index].exchange
        request = continued(last.request, last.response, critique_message(review.differences))
        try:
            tried, its_review = talk.settle(name, request, partial(_rebuilt, start, parts, index, styles))
        except InputError as error:
            if error.diagnostics[-1].code != GAVE_UP.code:
                raise
            continue
        if its_review.is_better_than(review):
            parts, review = tried, its_review
        if not review.differences:
            break
    return parts, review


def _rebuilt(
    start: Draft, parts: Sequence[Built], index: int, styles: Sequence[Style], exchange: Exchange
) -> tuple[list[Built], Review]:
    """The later parts are staged again, since they may rest on this one."""
    kept = list(parts[:index])
    for each in (replace(parts[index], exchange=exchange), *parts[index + 1 :]):
        kept.append(built(kept[-1].draft if kept else start, each.part, each.exchange))
    return kept, reviewed(kept[-1].draft, styles)


def _blamed(parts: Sequence[Built], review: Review) -> list[str]:
    """The parts whose nodes or materials the critic names. If it names none of theirs, all that can be seen."""
    draft = parts[-1].draft
    named = [id for each in review.differences for name in each.data["nodes"] if (id := draft.node_behind(name))]
    for id in named:  # It grows.
        named += [other for other in draft.scene.uses(id) if other not in named]
    seen = [each for each in parts if BUILDERS[each.part.builder].is_seen]
    return [each.part.name for each in [each for each in seen if set(each.nodes) & set(named)] or seen]
