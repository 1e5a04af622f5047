"""What a checked draft is made of: its models, images and sounds, who uses each, and what may be done to it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ...assets.blob import Blob
from ...assets.cost import Tallies
from ...assets.export import can_write, holds_extensions
from ...assets.formats import is_model
from ...assets.pricing import Pricing
from ...checkers.budgets.budget import Billed
from ...checkers.content.tally import Item, priced
from ...checkers.content.unmeasured import covered_in
from ...checkers.contracts.on_target import Held
from ...project.source import absolute
from ...report.diagnostic import InputError
from .bundle import Bundle, sha256
from .draft import Checked

_SIDECARS = (".import", ".meta", ".uid")


class Content:
    """A model goes by the path that the user gave it, even once it has been converted."""

    def __init__(self, checked: Checked, named: Collection[Path] = ()) -> None:
        """If the command line has `named` files, the rest of the content counts but does not change."""
        self.checked, self.source, self.library = checked, checked.run.source, checked.run.library
        self._held, self._named = checked.findings.evidence_of(Held), named
        self.items: dict[Path, list[Item]] = {}  # On each target.
        billed = (each.bill.items for each in checked.findings.evidence_of(Billed))
        for items in {id(items): items for items in (*(held.items for held in self._held), *billed)}.values():
            for path, item in items.items():
                self.items.setdefault(path, []).append(item)
        self.unread = [path for path, asset in covered_in(checked.findings).items() if asset is None]  # No figures.
        self._behind: dict[Path, list[Path]] = {}
        self._parts: dict[Path, Mapping[Path, float]] = {}
        self._bytes: dict[Path, bytes] = {}
        self._digests: dict[Path, str] = {}
        self._bundles: dict[Path, Bundle] = {}

    def name(self, path: Path) -> str:
        return self.source.name(path)

    def path(self, name: str) -> Path:
        return absolute(self.source.cwd, name)

    def file_of(self, model: Path) -> Path:
        return self.checked.draft.file_of(model)

    def is_gltf(self, model: Path) -> bool:
        return holds_extensions(self.file_of(model).suffix)

    def has_settings(self, path: Path) -> bool:
        """Whether an engine imports it, and so knows it by this name."""
        return bool(self.sidecars(path))

    def sidecars(self, path: Path) -> list[Path]:
        """What an engine keeps beside a file or a folder: its id and its import settings."""
        return list(filter(self.source.is_file, (path.with_name(path.name + suffix) for suffix in _SIDECARS)))

    def behind(self, path: Path) -> list[Path]:
        """It and all that it needs. Of one that cannot be read, as much as was found."""
        if path not in self._behind:
            self._behind[path] = self.library.files_behind(path)
        return self._behind[path]

    @cached_property
    def holders(self) -> dict[Path, list[Path]]:
        """For each file, the content that needs it."""
        holders: dict[Path, list[Path]] = {}
        for path in self.items:
            for file in self.behind(path):
                holders.setdefault(path if file == self.file_of(path) else file, []).append(path)
        return holders

    @cached_property
    def _first_names(self) -> dict[Path, Path]:
        """Links give a file several names, and it is changed under one."""
        return {self.source.identity(path): path for path in reversed([*self.items, *self.holders])}

    def first_name(self, path: Path) -> Path:
        return self._first_names.get(self.source.identity(path), path)

    @cached_property
    def models(self) -> list[Path]:
        return [path for path in self.holders if is_model(path) and self.first_name(path) == path]

    @cached_property
    def namesakes(self) -> Counter[Path]:
        """How many models in a format that cannot be written have each path, but for its suffix."""
        return Counter(model.with_suffix("") for model in self.models if not can_write(model.suffix))

    @cached_property
    def model_users(self) -> dict[Path, list[Path]]:
        """For each side file, the models that name it."""
        users: dict[Path, list[Path]] = {}
        for model in self.models:
            for file in self.behind(model):
                users.setdefault(self.first_name(file), []).append(model)
        return users

    def is_placed(self, path: Path) -> bool:
        """Whether a scene or the like needs it, and so may know its name and the names of its parts."""
        return any(holder != path and not is_model(holder) for holder in self.holders.get(path, ()))

    def parts(self, path: Path) -> Mapping[Path, float]:
        """The models and sounds that a file of the content needs, with how many copies of each it draws."""
        if path not in self._parts:
            self._parts[path] = {path: 1} if is_model(path) else self._placed_by(path)
        return self._parts[path]

    def _placed_by(self, path: Path) -> dict[Path, float]:
        try:
            asset = self.library.measure(path)  # A MIR scene's item is of its package, which holds none of these files.
        except InputError:
            return {}
        files = [self.first_name(file) for file in self.behind(path) if self.source.identity(file) in asset.files]
        parts, drawn = dict.fromkeys(files, 0.0), dict[Path, int]()
        if asset.tri and any(map(is_model, parts)):
            with suppress(InputError):
                for mesh, copies in Tallies(with_bounds=False).of(self.library.model(path)).meshes.items():
                    file = self.first_name(self.path(mesh.file))
                    drawn[file] = drawn.get(file, 0) + mesh.tri * copies
                for file in filter(is_model, parts.keys() & drawn.keys()):
                    parts[file] = drawn[file] / max(1, self.library.measure(file).tri)
        return parts

    def pricings(self, path: Path) -> list[Pricing]:
        return list(dict.fromkeys(item.pricing for holder in self.holders[path] for item in self.items[holder]))

    def pricing(self, path: Path) -> Pricing:
        """One that stands for all the targets."""
        pricings = self.pricings(path)
        platforms = [each.platforms for each in pricings]
        return replace(pricings[0], platforms=frozenset().union(*platforms) if all(platforms) else frozenset())

    def figures(self, path: Path) -> dict[str, int]:
        """On the target where each is highest."""
        items = self.items.get(path) or [priced("", self.library.measure(path), each) for each in self.pricings(path)]
        return {name: max(item.figures.get(name, 0) for item in items) for name in items[0].figures}

    @cached_property
    def counts_unused(self) -> bool:
        return any(held.terms_for(None).counts_unused for held in self._held)

    def extensions(self, path: Path) -> frozenset[str]:
        """Those that every contract over it lists, if it is glTF or would become so."""
        if can_write(path.suffix) and not self.is_gltf(path):
            return frozenset()
        contracts = [held.content.contract for held in self._held if any(h in held.items for h in self.holders[path])]
        listed = [{word.text for word in contract.extensions} for contract in contracts]
        return frozenset(set.intersection(*listed) if listed else ())

    def weight(self, path: Path) -> float:
        """Its own, or else the highest of the content that needs it."""
        return self.stated_weight([path]) or self.stated_weight(self.holders[path]) or 1

    def stated_weight(self, paths: Iterable[Path]) -> float:
        """0 if no override gives any of them one."""
        return max((held.terms_for(path).weight or 0 for path in paths for held in self._held), default=0)

    def why_fixed(self, path: Path) -> str | None:
        """Why the user does not want it changed, if so."""
        users = dict.fromkeys([path, *self.model_users.get(path, ()), *self.holders[path]])
        for user in users:
            if any(held.terms_for(user).protect for held in self._held):
                return "the contract protects it" if user == path else f"the contract protects {self.name(user)}"
        return None if any(map(self.is_named, users)) else "the command does not name it"

    def is_named(self, path: Path) -> bool:
        return not self._named or any(each in self._named for each in (path, *path.parents))

    def read(self, path: Path) -> bytes:
        if path not in self._bytes:
            self._bytes[path] = self.source.read(path)
        return self._bytes[path]

    def read_blob(self, blob: Blob) -> bytes:
        """A blob would keep its file open."""
        if blob.in_memory:
            return blob.read(0, blob.length)
        return self.read(Path(blob.origin))[blob.start : blob.start + blob.length]

    def digest(self, path: Path) -> str:
        if path not in self._digests:
            self._digests[path] = sha256(self.read(path))
        return self._digests[path]

    def bundle(self, model: Path) -> Bundle:
        """As the file itself has it, with no engine's settings."""
        if model not in self._bundles:
            own = self.library.model(model).files
            files = {file: self.read(file) for file in self.behind(model) if self.source.identity(file) in own}
            self._bundles[model] = Bundle.of(self.file_of(model), files, self.digest)
        return self._bundles[model]
