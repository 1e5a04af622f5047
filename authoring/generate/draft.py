"""A job's patches, staged in memory. Each is judged in the project as those before it would leave it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from ...checkers.budgets.rules import OVER_ALLOCATED
from ...checkers.run import Run, Settings
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.model import Report
from ...scene.provenance import generated_nodes
from ...scene.recipes import Addition
from ...specs.patch import Patch, patch_of_value
from ..agent.checking import badness_by_fault, own_results, summary_of, worsened
from ..agent.patch import Verdict, judged
from ..agent.proposal import proposed
from ..agent.scene_document import SceneDocument
from ..agent.spending import Spending
from ..agent.workspace import ProjectCache, Workspace

_SPLIT = ("tri", "draw", "tex", "mem", "size")  # Not `ms`, which is only ever stated or measured.
_ENDLESS = 10**12


@dataclass
class _Stage(Workspace):
    """Nothing is written through it. It reads each file once, since a job is staged afresh before it is published."""

    scene: SceneDocument | None = None

    def read(self, path: Path) -> bytes | None:
        return self.scene.data if self.scene and path == self.scene.path else super().read(path)

    def cache(self) -> ProjectCache:
        return self._cache


def accepted(report: Report) -> Report:
    if not report.ok:
        raise InputError(*(each for each in report.diagnostics if each.severity == "error"))
    return report


def _unpromised(resource: str, left: int, tried: Sequence[Diagnostic]) -> int:
    """What the limits of other groups claim is left to them, unless that is most of what there is."""
    sums = (each.data["resources"].get(resource) for each in tried if each.code == OVER_ALLOCATED.code)
    free = min([left, *(each["limit"] - (each["allocated"] - _ENDLESS) for each in sums if each)])
    return free if 2 * free >= left else left


@dataclass(frozen=True, eq=False)
class Draft:
    """It never changes, so going back to an earlier one undoes what came since. Its methods raise `InputError`."""

    stage: _Stage
    scene: SceneDocument
    targets: tuple[str, ...]  # Those that were asked for.
    verdicts: list[Verdict] = field(default_factory=list)

    @staticmethod
    def of(workspace: Workspace, scene: SceneDocument, targets: Sequence[str]) -> "Draft":
        stage = _Stage(workspace.cwd, workspace.sector, wrap=workspace.wrap)  # It has no grants.
        return Draft(stage, scene, tuple(targets))

    def then(self, given: Patch) -> "Draft":
        """With one more patch, to the scene or to another file."""
        self.stage.scene = self.scene
        self.stage.remember(self.scene)
        proposal = proposed(self.stage, given)
        new, files, scene = proposal.new, dict(proposal.added), self.scene
        if isinstance(new, SceneDocument) and new.path == scene.path:
            scene = new
        else:
            files[new.path] = new.data or b""
        after = Draft(self.stage.with_files(files), scene, self.targets, list(self.verdicts))
        if not files and self.scene.data is not None:  # One check of each then serves the judge and the budget.
            for each in (self, after):
                self.stage.cache().checks[each.scene] = summary_of(each.spending.findings, each.scene)
        verdict = judged(self.stage, given, proposal)
        accepted(verdict.report)
        if scene is new and after.other_targets:
            known = badness_by_fault(self._faults_on_targets(), self.stage.cwd, self.stage.root)
            if errors := worsened(after._faults_on_targets(), known, self.stage.cwd, self.stage.root):
                raise InputError(*errors)
        after.verdicts.append(verdict)
        return after

    def adding(self, edits: Sequence[Addition]) -> "Draft":
        return self.then(patch_of_value({"id": "generate (draft)", "file": self.scene.name, "edits": edits}))

    @property
    def other_files(self) -> dict[Path, bytes | None]:
        """All that its patches would write, but the scene."""
        files: dict[Path, bytes | None] = {}
        for proposal in (each.proposal for each in self.verdicts):
            files |= {**proposal.added, proposal.new.path: proposal.new.data}
        files.pop(self.scene.path, None)
        return files

    def run(self, targets: Sequence[str] = ()) -> Run:
        """It ends the use of any earlier one."""
        return self.stage.cache().run(self.scene.path, self.scene.data, Settings(targets=tuple(targets), cache=True))

    @cached_property
    def spending(self) -> Spending:
        """On the targets of the scene's contracts, as `patch` judges it."""
        return Spending(self.scene, self.run())

    @cached_property
    def other_targets(self) -> tuple[str, ...]:
        """Those that were asked for, unless every contract of the scene has them anyway."""
        if self.scene.data is None:
            return self.targets
        judged_on = {(each.contract, each.target) for each in own_results(self.spending.findings, self.scene)}
        wanted = {(contract, target) for contract, _ in judged_on for target in self.targets}
        return () if judged_on and wanted <= judged_on else self.targets

    @cached_property
    def _spending_on_targets(self) -> Spending:
        return Spending(self.scene, self.run(self.targets)) if self.other_targets else self.spending

    def _faults_on_targets(self) -> Sequence[Diagnostic]:
        return () if self.scene.data is None else self._spending_on_targets.errors

    def left(self, id: str | None) -> dict[str, int]:
        """What could still be spent in a node, or in the scene, on the tightest target."""
        if self.scene.data is None:
            return {}
        rooms = self.spending.left(id), self._spending_on_targets.left(id)
        left = {name: max(0, min(int(room.get(name, _ENDLESS)) for room in rooms)) for name in _SPLIT}
        return {name: amount for name, amount in left.items() if amount < _ENDLESS // 2}

    def free(self, under: str | None) -> dict[str, int]:
        """What a new group there could spend. It is tried with an endless budget, so that only real limits show."""
        if under is not None and under not in self.scene.ids:
            raise self.scene.unknown(under, Place(self.scene.name))
        id = next(id for n in count() if (id := f"part_{n}") not in self.scene.ids)
        group = {"add": id, "op": "group", "attrs": {"parent": under}, "budget": dict.fromkeys(_SPLIT, _ENDLESS)}
        tried = self.adding([group])
        remarks = tried.verdicts[-1].report.diagnostics
        return {name: _unpromised(name, amount, remarks) for name, amount in tried.left(id).items()}

    def generated_share(self) -> dict[str, float]:
        """Of the scene's nodes, and of its triangles in the source files. A placed file goes by its placement."""
        generated, tri = {node.id for node in generated_nodes(self.scene.module)}, Counter[bool]()
        pending = [(self.run().library.tree(self.scene.path), False)]
        for branch, is_generated in pending:  # It grows.
            if (id := self.node_behind(branch.name)) is not None:
                is_generated = id in generated
            tri[is_generated] += branch.tri
            pending += [(child, is_generated) for child in branch.children]
        share = tri[True] / tri.total() if tri.total() else 0
        return {"nodes": round(len(generated) / len(self.scene.ids), 3), "tri": round(share, 3)}

    def node_behind(self, name: str) -> str | None:
        """The node of that id, or the one that places the scene which has it."""
        return next((id for id in (name, name.partition("__")[0]) if id in self.scene.ids), None)
