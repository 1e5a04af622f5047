"""What was measured. Counts and bytes are integers, `ms` is in milliseconds, and lengths are in metres."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Protocol

Figure = int | float
AdviceName = Literal[
    "halve-texture", "compress-textures", "share-image", "share-sound", "simplify-mesh",
    "fit-files", "fit-settings", "beyond-fit",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class Bounds:
    """Opposite corners of a box."""

    min: tuple[float, float, float]
    max: tuple[float, float, float]


@dataclass(frozen=True, slots=True)
class ImageCost:
    """An image, and the bytes that it takes on the GPU."""

    name: str
    width: int
    height: int
    format: str
    tex: int


@dataclass(frozen=True, slots=True)
class AssetResult:
    """What one file costs on its own."""

    kind: ClassVar[str] = "asset"
    file: str
    target: str | None
    contract: str | None
    tri: int
    draw: int
    tex: int
    mem: int
    size: int
    texture_size: int
    materials: int
    textures: int
    meshes: int
    skinned_nodes: int
    static_nodes: int
    bones: int
    lights: int
    bounds: Bounds | None
    images: tuple[ImageCost, ...]
    base: Mapping[str, int] | None = None  # Its costs at the base. None if it is new, or nothing was compared.
    sound: Mapping[str, float] | None = None  # `seconds`, `channels` and `sample_rate`, if the file is one.
    at_least: tuple[str, ...] = ()  # The figures that are only lower bounds.


@dataclass(frozen=True, slots=True)
class Usage:
    """One limit of a contract, and the use that comes closest to it. `use` is None if nothing measured it.

    For `growth`, `use` is the change since the base, and may be negative.
    """

    scope: Literal["each", "total", "growth", "package"]
    resource: str
    use: Figure | None
    limit: Figure | None  # None for a package's part with no limit, or a percentage of an unknown base.
    subject: str | None = None  # The file, the level, or the package's part.
    base: Figure | None = None  # The same subject's use at the base.
    at_least: bool = False  # `use` is only a lower bound.


@dataclass(frozen=True, slots=True)
class ContractResult:
    """One contract on one target. With levels, `total` holds the worst level's figure for each resource."""

    kind: ClassVar[str] = "contract"
    name: str
    target: str | None
    ok: bool
    files: int
    total: Mapping[str, int]
    levels: Mapping[str, Mapping[str, int]]
    usage: tuple[Usage, ...]
    base: Mapping[str, int] | None = None  # `total` at the base.
    removed: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # The files that went, and what they cost.
    at_least: tuple[str, ...] = ()  # The figures of `total` that are only lower bounds.
    levels_at_least: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # The same, for each level.


@dataclass(frozen=True, slots=True)
class Standing:
    """What an account needs of one resource, beside its limit."""

    limit: Figure
    need: Figure
    base: Figure | None = None  # Its need at the base.


@dataclass(frozen=True, slots=True)
class Loan:
    """An amount that one account borrows from another."""

    resource: str
    lender: str = field(metadata={"json": "from"})
    borrower: str = field(metadata={"json": "to"})
    amount: Figure


@dataclass(frozen=True, slots=True)
class Cap:
    """One account's limit on one resource."""

    account: str
    resource: str


@dataclass(frozen=True, slots=True)
class Shortfall:
    """How far an account is over one limit."""

    account: str
    resource: str
    amount: Figure


@dataclass(frozen=True, slots=True)
class GivenUp:
    """An account that did not get its finest option. `because` is for people, and may be reworded."""

    account: str
    option: str
    instead_of: str
    loss: int
    because: str


@dataclass(frozen=True, slots=True)
class BudgetResult:
    """One budget on one target, and for one level if its contract has levels."""

    kind: ClassVar[str] = "budget"
    name: str
    contract: str | None
    target: str | None
    level: str | None
    status: Literal["optimal", "feasible", "infeasible", "unknown"]
    loss: int | None
    bound: int | None
    certified: bool
    locked: bool
    choices: Mapping[str, str]
    given_up: tuple[GivenUp, ...]
    accounts: Mapping[str, Mapping[str, Standing]]
    ledger: tuple[Loan, ...]
    conflict: tuple[Cap, ...]
    shortfall: tuple[Shortfall, ...]
    minimal: bool | None
    ok: bool  # Whether it is met, or is over only by faults that are waived or in the baseline.
    scene: str | None = None  # The file, if these are the budgets of a scene's nodes.
    at_least: tuple[str, ...] = ()  # The resources whose needs are only lower bounds.


@dataclass(frozen=True, slots=True)
class TargetResult:
    """A device, and what it can run."""

    kind: ClassVar[str] = "target"
    name: str
    description: str
    platform: str
    planned: bool
    capabilities: Mapping[str, bool]
    limits: Mapping[str, int]
    texture_format: str
    basis_format: str
    gpu_formats: tuple[str, ...] | None
    package: Mapping[str, int]
    source: tuple[Mapping[str, str], ...]


class Result(Protocol):
    """These, and the results of the other commands, which are in modules of their own."""

    kind: ClassVar[str]


def is_over(usage: Usage) -> bool:
    return usage.use is not None and usage.limit is not None and usage.use > usage.limit


def is_from_pool(loan: Loan) -> bool:
    return loan.lender == "/" or loan.borrower.startswith(f"{loan.lender}/")


def for_people(results: Sequence[Result]) -> Iterator[Result]:
    """Without the budget of a scene that has no limits, and without what a build's own result tells better."""
    is_built = any(result.kind == "build" for result in results)
    for result in results:
        if not (isinstance(result, BudgetResult) and result.scene):
            yield result
        elif result.accounts or not result.ok or (result.given_up and not is_built):
            yield replace(result, given_up=()) if is_built else result


@dataclass(frozen=True, slots=True)
class AdviceResult:
    """A change to the content, and what it would save. Advice is never a fault, and never changes a verdict.

    `saves` is an amount of `resource`, for this change alone. `message` is for people, and may be reworded.
    """

    kind: ClassVar[str] = "advice"
    name: AdviceName
    contract: str | None
    target: str | None
    level: str | None
    subjects: tuple[str, ...]
    resource: str
    saves: int
    pressing: bool  # It eases a limit that is broken or nearly reached.
    message: str
    restores: tuple[str, ...] = ()  # What the compiler would spend the room on. `saves` is what is left after that.


def is_about_fit(advice: AdviceResult) -> bool:
    """Whether it only says if `me fit` is worth trying, and so has no saving of its own."""
    return advice.name in ("fit-files", "fit-settings", "beyond-fit")
