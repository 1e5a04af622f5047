"""The stages that keep a model's look: tidying it, and joining its parts. Each option is made and measured at once."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...checkers.content.tally import priced
from ...reduction.join import Joining
from ...report.diagnostic import InputError
from ...scene.library import SceneLibrary
from .bounds import Bound
from .choice import Choices, Menu, Option
from .content import Content
from .draft import Draft, DraftSource
from .job import Answer
from .stage import Applied, Made, Workshop, models_under, new_files, rewritable, rewrite, why_refused
from .studies import Joinings

TIDIED = ("size", "mem", "tex", "textures", "materials", "meshes", "static_nodes", "tri", "draw", "texture_size")
JOINED = ("draw", "materials", "skinned_nodes", "static_nodes", "meshes", "textures")
_PART = 0.002**2  # The squared error that giving up a separate part is taken for.


class _Restructuring:
    def __init__(self, shop: Workshop, content: Content, doing: str, ways: Mapping[Path, Sequence[Any]]) -> None:
        """Each of a model's `ways` is the edits of a rewrite, and the number of parts that those give up."""
        self._content = content
        jobs = {
            (model, number): rewrite(shop, content, model, **edits)
            for model, each in ways.items()
            for number, (edits, _) in enumerate(each)
        }
        options: dict[Path, list[Option]] = {model: [Option()] for model in ways}
        for (model, number), outcome in shop.run(doing, jobs).items():
            if why := why_refused(content, model, outcome):
                shop.kept[model] = why
            elif isinstance(outcome, Answer) and outcome.facts["changes"]:
                error, parts = outcome.facts["error"] or 0, ways[model][number][1]
                if error <= shop.max_error and (adds := self._adds(model, outcome)):
                    options[model].append(Option(outcome, content.weight(model) * (error**2 + _PART * parts), adds))
        self.menus = [Menu(each, model) for model, each in options.items() if len(each) > 1]

    def _adds(self, model: Path, answer: Answer) -> dict[str, int] | None:
        content = self._content
        source = DraftSource(content.source, Draft(new_files(model, answer)))
        try:
            assets = content.library.measure(model), SceneLibrary(source).measure(model.parent / answer.facts["name"])
        except InputError:  # An engine's settings for it no longer suit it.
            return None
        pricing = content.pricings(model)[0]
        before, after = (priced("", a.with_unused() if content.counts_unused else a, pricing).figures for a in assets)
        return {name: after[name] - before[name] for name in before if name != "texture_size"}

    def apply(self, choices: Choices) -> Applied:
        applied, content = Applied(), self._content
        for menu, taken in choices.items():
            assert menu.model
            answer, name = menu.options[taken].how, content.name(menu.model)
            applied.changes[menu.model] = [
                Made(menu, change, name, detail, answer.facts["error"] if error is None else error)
                for change, detail, error in answer.facts["changes"]
            ]
            applied.add(content, menu.model, answer)
        return applied


def tidying(shop: Workshop, content: Content, bounds: Sequence[Bound]) -> _Restructuring:
    """A file in another format is not worth converting for this."""
    resources = TIDIED if content.counts_unused else ("size", "mem", "tex", "textures")
    models = rewritable(shop, content, filter(content.is_gltf, models_under(content, bounds, resources)))
    ways = [({"tidies": True}, 0)]
    if content.counts_unused:
        ways.append(({"tidies": True, "prunes_idle": True}, 1))
    return _Restructuring(shop, content, "Tidying", {model: ways for model, _ in models})


def joining(shop: Workshop, content: Content, bounds: Sequence[Bound]) -> _Restructuring:
    jobs, limits = {}, models_under(content, bounds, JOINED)
    for model, bundle in rewritable(shop, content, limits):
        if content.is_placed(model):
            shop.kept[model] = "a scene places it and may name its parts, so those are not joined"
        else:
            jobs[model] = Joinings(
                content.name(model), bundle, content.extensions(model), _goals(content, model, limits[model])
            )
    answers = shop.answers("Looking for parts to join", jobs)
    found = {model: [Joining(*fields) for fields in answer.facts] for model, answer in answers.items()}
    ways = {model: [({"joining": way}, way.loses) for way in each] for model, each in found.items()}
    return _Restructuring(shop, content, "Joining", ways)


def _goals(content: Content, model: Path, bounds: Sequence[Bound]) -> dict[str, int]:
    """The counts at which the model alone would mend these limits."""
    figures, goals = content.figures(model), dict[str, int]()
    for bound in bounds:
        over = sum(bound.use.values()) - bound.terms[0].limit
        if 0 < over <= figures[bound.resource]:
            goals[bound.resource] = min(
                figures[bound.resource] - over, goals.get(bound.resource, figures[bound.resource])
            )
    return goals
