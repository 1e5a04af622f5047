"""A target as a result."""

from ...report.results import TargetResult
from ...specs.measures import CAPABILITIES
from ...specs.target import Target


def target_result(target: Target) -> TargetResult:
    source = target.table.get("source", [])
    return TargetResult(
        name=target.name,
        description=target.description,
        platform=target.platform,
        planned=target.planned,
        capabilities={name: name in target.capabilities for name in CAPABILITIES},
        limits=dict(sorted(target.limits.items())),
        texture_format=target.texture_format.name,
        basis_format=target.basis_format.name,
        gpu_formats=None if target.gpu_formats is None else tuple(sorted(target.gpu_formats)),
        package=dict(sorted(target.package.items())),
        source=tuple(map(dict, source if isinstance(source, list) else [source])),
    )
