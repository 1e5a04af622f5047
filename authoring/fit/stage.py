"""What the stages of a fit share: their tools, what they give back, and the rewriting of models."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from ...assets.export import can_write
from ...compiler.jobs.job import Failure
from ...compiler.jobs.runner import Jobs
from ...project.source import absolute, relative
from ...report.diagnostic import InputError
from ...report.fits import ChangeName
from .bounds import Bound
from .bundle import Bundle
from .choice import Choices, Menu
from .content import Content
from .draft import Draft
from .import_settings import Setting
from .job import Answer, FitJob
from .rewrite import Rewrite

K = TypeVar("K")
Progress = Callable[[str, int, int], None]  # What is being done, how many jobs are done, and of how many.


@dataclass
class Workshop:
    """It lasts for the whole fit."""

    jobs: Jobs
    max_error: float
    in_place: bool
    progress: Progress | None = None
    kept: dict[Path, str] = field(default_factory=dict)  # Why each file that might have helped was left as it is.
    originals: dict[Path, Bundle] = field(default_factory=dict)  # Of the models whose look has changed.

    def run(self, doing: str, jobs: Mapping[K, FitJob]) -> dict[K, Answer | Failure]:
        outcomes = self.jobs.outcomes(
            list(jobs.values()), self.progress and partial(self.progress, doing), by_subject=True
        )
        return {
            key: outcome if isinstance(outcome, Failure) else Answer.unpacked(outcome)
            for key, outcome in zip(jobs, outcomes, strict=True)
        }

    def answers(self, doing: str, jobs: Mapping[Path, FitJob]) -> dict[Path, Answer]:
        """A file whose job fails is kept."""
        outcomes = self.run(doing, jobs)
        self.kept |= {path: f"it {each.predicate}" for path, each in outcomes.items() if isinstance(each, Failure)}
        return {path: each for path, each in outcomes.items() if isinstance(each, Answer)}


class Made(NamedTuple):
    """A change, before it is known which limits called for it."""

    menu: Menu | None
    change: ChangeName
    subject: str
    detail: str
    error: float


@dataclass
class Applied:
    """The outcome of some choices. It is not whole if any turned out to be barred."""

    files: dict[Path, bytes] = field(default_factory=dict)
    replaced: dict[Path, bytes] = field(default_factory=dict)  # The import settings that those were edited from.
    converted: dict[Path, Path] = field(default_factory=dict)
    dropped: dict[Path, set[Path]] = field(default_factory=dict)  # By side file, the models that no longer need it.
    changes: dict[Path, list[Made]] = field(default_factory=dict)
    errors: dict[Path, float] = field(default_factory=dict)
    is_whole: bool = True

    def add(self, content: Content, model: Path, answer: Answer) -> None:
        folder, facts = model.parent, answer.facts
        self.files |= new_files(model, answer)
        needs = {absolute(folder, name) for name in facts["needs"]}
        for file in set(content.bundle(model).files) - needs - {model}:
            self.dropped.setdefault(file, set()).add(model)
        if facts["name"] != content.file_of(model).name:
            self.converted[model] = folder / facts["name"]
            detail = f"written as {facts['name']}, since {model.suffix} files cannot be written"
            self.changes.setdefault(model, []).append(Made(None, "convert", content.name(model), detail, 0.0))
        if facts["error"] is not None:
            self.errors[model] = facts["error"]

    def add_setting(self, content: Content, path: Path, menu: Menu, setting: Setting, error: float) -> None:
        self.files |= setting.files
        self.replaced |= setting.replaces
        self.changes[path] = [Made(menu, "import-setting", content.name(path), setting.detail, error)]

    def draft(self, content: Content) -> Draft:
        unneeded = (file for file, models in self.dropped.items() if models.issuperset(content.holders[file]))
        return content.checked.draft.updated(self.files, unneeded, self.converted)


class Stage(Protocol):
    menus: list[Menu]

    def apply(self, choices: Choices) -> Applied: ...


def new_files(model: Path, answer: Answer) -> dict[Path, bytes]:
    names = answer.facts["files"]
    return {absolute(model.parent, name): data for name, data in zip(names, answer.blobs, strict=True)}


def models_under(content: Content, bounds: Iterable[Bound], resources: Iterable[str]) -> dict[Path, list[Bound]]:
    """Those that count toward a limit on any of these, each with the limits."""
    found: dict[Path, dict[Bound, None]] = {}
    resources, models = set(resources), set(content.models)
    for bound in (bound for bound in bounds if bound.resource in resources):
        for charge in bound.charges:
            for model in models.intersection(content.parts(charge.path)):
                found.setdefault(model, {})[bound] = None
    return {model: list(found[model]) for model in sorted(found)}


def rewritable(shop: Workshop, content: Content, models: Iterable[Path]) -> Iterator[tuple[Path, Bundle]]:
    """The others are kept."""
    for model in models:
        if why := why_not_rewritten(shop, content, model):
            shop.kept[model] = why
        else:
            yield model, content.bundle(model)


def why_not_rewritten(shop: Workshop, content: Content, model: Path) -> str | None:
    if why := content.why_fixed(model) or why_unread(content, model):
        return why
    if shop.in_place:
        return "`--write` changes only import settings"
    if not can_write(content.file_of(model).suffix) and (content.is_placed(model) or content.has_settings(model)):
        return f"{model.suffix} files cannot be written, and its project knows it by this name"
    if not can_write(model.suffix) and content.namesakes[model.with_suffix("")] > 1:
        return f"{model.suffix} files cannot be written, and another model would become the same GLB file"
    return None


def why_unread(content: Content, model: Path) -> str | None:
    try:
        flaws = [found for found in content.library.model(model).warnings if found.severity == "error"]
    except InputError as error:
        flaws = error.diagnostics
    return f"it {flaws[0].message.removeprefix(f'{content.name(model)} ')}" if flaws else None


def rewrite(shop: Workshop, content: Content, model: Path, **edits: Any) -> Rewrite:
    bundle = content.bundle(model)
    shared = (file for file in bundle.files if len(content.model_users.get(content.first_name(file), ())) > 1)
    names = frozenset(relative(model.parent, file) for file in shared)
    return Rewrite(content.name(model), bundle, shop.originals.get(model), names, **edits)


def why_refused(content: Content, model: Path, outcome: Answer | Failure, planned: Iterable[Path] = ()) -> str | None:
    """A rewritten model may replace only its own files, and those that were `planned`."""
    if isinstance(outcome, Failure):
        return f"it {outcome.predicate}"
    for file in new_files(model, outcome).keys() - {content.file_of(model), *planned}:
        if content.source.exists(file) and content.model_users.get(content.first_name(file)) != [model]:
            return f"writing it would replace {content.name(file)}"
    return None
