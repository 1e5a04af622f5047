"""MagicEngine's public Python surface. Every other module is private, and may change in any release.

Importing this is cheap: each name is loaded when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..report.agent import ModelResult, PatchResult, QueryResult
    from ..report.builds import BuildResult
    from ..report.diagnostic import Diagnostic
    from ..report.fits import FitResult
    from ..report.growth import GrowResult
    from ..report.layouts import LayoutResult
    from ..report.levels import LevelResult
    from ..report.model import Report
    from ..report.results import AdviceResult, AssetResult, BudgetResult, ContractResult, TargetResult
    from ..report.runs import FrameResult, RunResult
    from ..report.sounds import SoundResult
    from ..report.styles import CritiqueResult, StyleResult
    from ..report.vault import CopyResult, CreditResult, EntryResult, MatchResult
    from ._agent import patch, query
    from ._commands import build, check, fit, inspect, measure, render
    from ._style import style_check, style_measure
    from ._vault import grow, vault_add, vault_credits, vault_list, vault_search, vault_use

__all__ = [
    "AdviceResult",
    "AssetResult",
    "BudgetResult",
    "BuildResult",
    "ContractResult",
    "CopyResult",
    "CreditResult",
    "CritiqueResult",
    "Diagnostic",
    "EntryResult",
    "FitResult",
    "FrameResult",
    "GrowResult",
    "LayoutResult",
    "LevelResult",
    "MatchResult",
    "ModelResult",
    "PatchResult",
    "QueryResult",
    "Report",
    "RunResult",
    "SoundResult",
    "StyleResult",
    "TargetResult",
    "build",
    "check",
    "fit",
    "grow",
    "inspect",
    "measure",
    "patch",
    "query",
    "render",
    "style_check",
    "style_measure",
    "vault_add",
    "vault_credits",
    "vault_list",
    "vault_search",
    "vault_use",
]

_HOMES = {
    "BuildResult": "..report.builds",
    "FitResult": "..report.fits",
    "LayoutResult": "..report.layouts",
    "LevelResult": "..report.levels",
    "SoundResult": "..report.sounds",
    "FrameResult": "..report.runs",
    "RunResult": "..report.runs",
    "ModelResult": "..report.agent",
    "PatchResult": "..report.agent",
    "QueryResult": "..report.agent",
    "patch": "._agent",
    "query": "._agent",
    "build": "._commands",
    "check": "._commands",
    "fit": "._commands",
    "inspect": "._commands",
    "measure": "._commands",
    "render": "._commands",
    "CopyResult": "..report.vault",
    "CreditResult": "..report.vault",
    "EntryResult": "..report.vault",
    "MatchResult": "..report.vault",
    "vault_search": "._vault",
    "GrowResult": "..report.growth",
    "CritiqueResult": "..report.styles",
    "StyleResult": "..report.styles",
    "style_check": "._style",
    "style_measure": "._style",
    "grow": "._vault",
    "vault_add": "._vault",
    "vault_credits": "._vault",
    "vault_list": "._vault",
    "vault_use": "._vault",
    "Diagnostic": "..report.diagnostic",
    "Report": "..report.model",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "..report.results"), __name__), name)


def __dir__() -> list[str]:
    return __all__
