"""What a model is shown of the project: its assets, the vault's entries, its specs, and the nodes that are there."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...checkers.run import Run, Settings
from ...mir.order import id_key
from ...project.source import absolute, relative
from ...report.agent import FoundNode, QueryResult
from ...report.vault import MatchResult
from ...scene.recipes import Addition
from ...specs.patch import patch_of_value
from ..agent.query import MOST, Selector, query, subtree
from ..agent.scene_document import SceneDocument
from ..agent.spending import Spending
from ..agent.workspace import Workspace
from .draft import accepted
from .prompts import compact, section

_MOST_SHOWN, _MOST_NODES = 60, 80
_MOST_PIECES = 200  # A grammar picks by tags, and so must see a whole kit.
_LONGEST_TOPIC, _LONGEST_LINE = 1_000, 400


def node_lines(scene: SceneDocument, under: str | None, first: Sequence[str]) -> str:
    """`first` are shown before any other, since a builder works with what the others have made."""
    ids = scene.ids if under is None else subtree(scene, under)
    ids = list(dict.fromkeys([*first, *sorted(ids, key=id_key)]))
    worn = [other for id in ids for other in scene.uses(id)]
    if not (ids := list(dict.fromkeys([*ids, *worn]))):
        return "The scene is empty."
    lines = (
        f"{id} {scene.op(id)} {compact(scene.fields(id).get('attrs', {}))}" for id in ids[: len(first) + _MOST_NODES]
    )
    return section("Nodes that are there already:", [line[:_LONGEST_LINE] for line in lines], len(ids))


def vault_lines(workspace: Workspace, kinds: Sequence[str], topic: str) -> str:
    """Where there are too many, those that a search for the topic finds come first."""
    vault = workspace.vault()
    if not vault.source.is_folder(vault.folder):
        return ""
    from ..vault.search.search import Query, search

    run, most, lines = Run(workspace.source()), _MOST_PIECES if "grammar" in kinds else _MOST_SHOWN, []

    def matches(query: Query) -> list[MatchResult]:
        return [each for each in search(run, vault, query).results if isinstance(each, MatchResult)]

    for kind in kinds:
        found = matches(Query(type=kind, top=most + 1))
        if len(found) > most:
            best = matches(Query(topic[:_LONGEST_TOPIC], type=kind, top=most))
            found = list({each.name: each for each in (*best, *found)}.values())[:most]
        for each in found:
            extent = each.extent and [round(side, 2) for side in each.extent]
            facts = {"tags": each.tags, "extent": extent, "tri": each.cost.get("tri"), "draw": each.cost.get("draw")}
            stated = compact({key: value for key, value in facts.items() if value})
            lines.append(" ".join(f"vault:{each.name} {kind} {stated} {each.description}"[:_LONGEST_LINE].split()))
    return section("In the vault. A model's origin is at its base:", lines, len(lines)) if lines else ""


def spec_lines(workspace: Workspace, kinds: Sequence[str]) -> str:
    catalog = Run(workspace.source()).catalog
    named = {kind: catalog.names(kind, workspace.root) for kind in kinds}
    return "\n".join(f"Specs of the kind `{kind}`: {', '.join(names)}." for kind, names in named.items() if names)


class AssetMenu:
    def __init__(self, workspace: Workspace, scene: SceneDocument, targets: Sequence[str]) -> None:
        self._workspace, self._targets = workspace, tuple(targets)
        self._blank = SceneDocument.of(scene.path, scene.name, None)  # The scene's contracts cover it.
        self._assets = list(self._listed())
        self._shipped_tex: dict[str, int] = {}

    def lines(self, topic: str, from_root: bool = False) -> str:
        """Where there are too many, those whose paths share most words with the topic."""
        if not self._assets:
            return "The project has no models or images of its own."
        words = _words(topic)
        shown = sorted(self._assets, key=lambda asset: -len(words & _words(asset.id)))[:_MOST_SHOWN]
        textured = [asset for asset in shown if asset.cost and asset.cost["tex"]]
        self._price([asset for asset in textured if asset.id not in self._shipped_tex])
        lines = []
        for asset in map(self._as_shipped, shown):
            path = (
                relative(self._workspace.root, absolute(self._blank.path.parent, asset.id)) if from_root else asset.id
            )
            lines.append(f"{path} {compact({**(asset.cost or {}), **asset.fields})}")
        title = "Models and images, with what each takes of the budget, and bounds as [min, max]:"
        return section(title, lines, len(self._assets))

    def _as_shipped(self, asset: FoundNode) -> FoundNode:
        if asset.id not in self._shipped_tex:
            return asset
        return replace(asset, cost={**(asset.cost or {}), "tex": self._shipped_tex[asset.id]})

    def _listed(self) -> Iterator[FoundNode]:
        """By the paths that the scene must give."""
        after, vault = None, self._workspace.vault().folder
        while True:
            (page,) = accepted(query(self._workspace, None, Selector(), (), MOST, after)).results_of(QueryResult)
            for node in page.nodes:
                path = absolute(self._workspace.cwd, node.id)
                if node.op == "asset" and node.cost and any(node.cost.values()) and not path.is_relative_to(vault):
                    yield replace(node, id=relative(self._blank.path.parent, path))
            if (after := page.next) is None:
                return

    def _price(self, assets: Sequence[FoundNode]) -> None:
        """Places them in a scene of their own, and takes the costliest of the targets and contracts."""
        if not assets:
            return
        edits = [edit for n, asset in enumerate(assets) for edit in _placing(f"n{n}", asset)]
        scene = self._blank.edited(patch_of_value({"id": "prices", "file": self._blank.name, "edits": edits}).edits)
        prices: dict[str, int] = {}
        for targets in dict.fromkeys([(), self._targets]):
            run = self._workspace.cache().run(scene.path, scene.data, Settings(targets=targets, cache=True))
            spending = Spending(scene, run)
            for n, asset in enumerate(assets):
                for shipped in spending.shipped(f"n{n}"):
                    prices[asset.id] = max(prices.get(asset.id, 0), shipped.cost["tex"])
        self._shipped_tex |= prices
        if not prices and len(assets) > 1:  # One that no scene can hold leaves all unpriced.
            self._price(assets[: len(assets) // 2])
            self._price(assets[len(assets) // 2 :])


def _placing(id: str, asset: FoundNode) -> list[Addition]:
    if "bounds" in asset.fields:
        return [{"add": id, "op": "mesh.static", "attrs": {"asset": asset.id}}]
    return [
        {"add": f"{id}_image", "op": "material.texture", "attrs": {"image": asset.id}},
        {"add": f"{id}_material", "op": "material.pbr", "attrs": {"color": f"{id}_image"}},
        {"add": id, "op": "shape.plane", "attrs": {"material": f"{id}_material"}},
    ]


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W\d_]{3,}", text.lower())}
