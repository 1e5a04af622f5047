"""Which files can be set beside the base."""

from .model import Report
from .results import AssetResult, ContractResult


def compared_assets(report: Report) -> list[AssetResult]:
    """Those with figures at the base, and those that are surely new. One that could not be read there has none too."""
    whole = {(each.name, each.target) for each in report.results_of(ContractResult) if each.base is not None}
    is_loose_whole = report.base is not None and all(found.code != "base/unreadable" for found in report.diagnostics)
    return [
        asset
        for asset in report.results_of(AssetResult)
        if asset.base is not None or ((asset.contract, asset.target) in whole if asset.contract else is_loose_whole)
    ]
