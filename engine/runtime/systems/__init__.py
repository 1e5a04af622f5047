"""What the Python player does for a system that a scene uses. engine/web/systems/ has the browser's side."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

# Modules of this folder. Each has `Presenter(director, meta)` with `apply()`, which shows state after each step,
# or `Driver(session, meta)` with `run()`, which the `host` instruction calls, or both.
SYSTEMS: tuple[str, ...] = (
    # One line for each.
    "interface",
    "services",
    "animation",
    "appearance",
    "physics",
)


def classes_of(role: str, used: Iterable[str]) -> dict[str, Any]:
    """By system, its `Presenter` or its `Driver`."""
    modules = {name: import_module(f".{name}", __package__) for name in used if name in SYSTEMS}
    return {name: getattr(module, role) for name, module in modules.items() if hasattr(module, role)}
