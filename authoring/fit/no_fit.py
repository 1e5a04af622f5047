"""What the report says when nothing fits: what stands in the way, and which bound on the error would do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...assets.export import as_gltf
from ...checkers.sound.rules import is_of_sound
from ...reduction.join import why_apart
from ...report.diagnostic import Diagnostic
from ...report.words import decimal, listed
from .bounds import Bounds
from .bundle import Bundle
from .choice import OF_IMAGES
from .content import Content
from .job import Answer, FitJob
from .lighten import LIGHTENED
from .restructure import JOINED
from .rules import NO_FIT
from .search import Search
from .stage import models_under

SEE_LOSS = " Add `--report fit.html` to see the loss."
_MARGIN = 1.25  # The errors of the counts on offer are estimates, which may be above what is then measured.


@dataclass(frozen=True)
class _WhyApart(FitJob):
    model: Bundle
    effort = 0.2

    def answer(self) -> Answer:
        return Answer(why_apart(as_gltf(self.model.model())))


def no_fit(search: Search) -> Diagnostic:
    """It also notes why models that are still over were not joined."""
    shop, faults = search.shop, search.faults
    resources = list({found.data["resource"]: None for found in faults if "resource" in found.data})
    data = {"resources": resources, "max_error": shop.max_error, "max_error_that_fits": None}
    if not resources and (sounds := list(dict.fromkeys(found.subjects[0] for found in faults if is_of_sound(found)))):
        message = f"{listed(sounds, most=3)} could not be mended, so nothing was written"
        advice = "The list of files that were left alone says why. Mend or waive those, or name only the others."
        return NO_FIT.at(None, message, data=data, help=advice)
    if not resources:
        codes = listed([f"`{code}`" for code in dict.fromkeys(found.code for found in faults)], most=3)
        message = f"no limit stands in the way, but the check still fails with {codes}, so nothing was written"
        return NO_FIT.at(None, message, data=data, help="No change to a file mends that. Mend it, and fit again.")
    _note_why_apart(search)
    advice = []
    if others := [f"`{name}`" for name in resources if name not in (*LIGHTENED, *JOINED)]:
        advice.append(f"No change lowers {listed(others, 'or')}.")
    elif not Bounds(search.now.findings).explain(found for found in faults if "resource" in found.data):
        advice.append("No change is chosen for a built package, or for the `budget` of a scene's node.")
        advice.append("For a MIR scene, `me optimize` can do more.")
    elif bound := _bound_that_fits(search, set(resources)):
        data["max_error_that_fits"] = bound
        advice.append(f"It fits with `--max-error {_percent(bound)}`.{SEE_LOSS}")
    elif all("resource" in found.data for found in faults):
        advice.append("No higher `--max-error` would do.")
    return NO_FIT.at(
        None,
        f"nothing fits with an error of at most {_percent(shop.max_error)} for each change, so nothing was written",
        data=data,
        help="\n".join([*advice, *_other_ways(search, resources)]) or None,
    )


def _percent(part: float) -> str:
    return f"{decimal(100 * part)}%"


def _bound_that_fits(search: Search, unmet: set[str]) -> float | None:
    """A whole percentage that has been tried. The worst change of a fit with no bound says where to look."""
    failed = search.shop.max_error
    if failed >= 1 or any("resource" not in found.data for found in search.faults):
        return None
    # Triangles and texels do not compete but for bytes, so the side that is met need not be tried again.
    ignored = OF_IMAGES if unmet == {"tri"} else () if unmet & {"tri", "mem", "size"} else ("tri",)
    if (loosest := search.again(1.0, ignored)).faults:
        return None
    worst = max([failed, *(change.error for changes in loosest.changes.values() for change in changes)])
    # That fit spends the most where it saves the most, so a much lower bound may do if the loss is spread.
    lower = [math.sqrt(max(failed, 0.01) * worst)] if worst > 2 * failed else []
    bounds = dict.fromkeys(math.floor(100 * guess + 1) / 100 for guess in (*lower, worst, _MARGIN * worst))
    return next((bound for bound in bounds if bound < 1 and not search.again(bound, ignored).faults), 1.0)


def _other_ways(search: Search, resources: Sequence[str]) -> list[str]:
    if search.shop.in_place:
        return ["`--write` changes only import settings. With `-o`, models and images can change too."]
    if "size" in resources:
        return ["If the game can load meshopt, Draco or WebP, list those under the contract's `extensions`."]
    return []


def _note_why_apart(search: Search) -> None:
    shop, content = search.shop, Content(search.now, search.named)
    models = [] if shop.in_place else models_under(content, search.broken_bounds(), JOINED)
    jobs = {model: _WhyApart(content.name(model), content.bundle(model)) for model in models if model not in shop.kept}
    for model, answer in shop.answers("Looking for parts to join", jobs).items():
        if answer.facts:
            shop.kept[model] = f"some parts stay apart, because {'; '.join(answer.facts)}"
