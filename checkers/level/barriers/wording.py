"""An obstacle as a clause and a piece of advice."""

import math
from collections.abc import Iterable, Sequence

from ....report.words import decimal, listed
from ....scene.level.flight.arcs import can_jump
from ....specs.layout_rules import Agent
from .obstacle import Obstacle, is_cliff

DOUBT = 0.005  # A change must clear the limit by this much, or the next verdict is undecided.
_ABILITIES = {"jump_height": "`jump.height`", "jump_distance": "`jump.distance`", "drop": "`drop`"}


def length(metres: float) -> str:
    return f"{decimal(metres)} m"


def spelled(at: Iterable[float]) -> str:
    return f"[{', '.join(decimal(axis, 2).replace(',', '') for axis in at)}]"


def enough(change: float) -> float:
    """Rounded up to a centimetre that is beyond doubt."""
    return math.ceil((change + DOUBT) * 100 - 0.01) / 100


def change_of(obstacle: Obstacle, agent: Agent) -> float | None:
    """By how many metres, or for a slope degrees, the level must change."""
    figures = obstacle.figures
    match obstacle.kind:
        case "gap" | "ledge" if figures:
            return enough(obstacle.limit - figures["width"])
        case "headroom":
            return enough(agent.height - figures["headroom"])
        case "step":
            return enough(figures["step"] - agent.step)
        case "drop":
            return enough(figures["drop"] - max(agent.drop, agent.step))
        case "slope":
            return math.ceil((figures["slope"] - agent.slope) * 2 + 0.2) / 2
        case "jump" if obstacle.is_confirmed and figures.keys() & _ABILITIES == {"jump_height"}:
            return enough(max(figures["jump_height"], (obstacle.safe or {}).get("jump_height", 0)) - agent.jump_height)
        case "jump" if obstacle.is_confirmed and figures.keys() & _ABILITIES == {"jump_distance"}:
            needed = max(figures["jump_distance"], (obstacle.safe or {}).get("jump_distance", 0))
            return enough(figures["distance"] * (1 - agent.jump_distance / needed) + DOUBT)
    return None


def worded(obstacle: Obstacle, agent: Agent, names: Sequence[str]) -> tuple[str, str]:
    figures, amount = obstacle.figures, change_of(obstacle, agent) or 0.0
    first, last, change = f"`{names[obstacle.owners[0]]}`", f"`{names[obstacle.owners[-1]]}`", length(amount)
    sides = f"two parts of {first}" if first == last else f"{first} and {last}"
    across = f"on {first}" if first == last else f"from {first} to {last}"
    match obstacle.kind:
        case "gap":
            needs = f"is {length(figures['width'])} wide, and the agent needs {length(obstacle.limit)}"
            return f"the gap between {sides} {needs}", f"Widen it by {change}."
        case "ledge" if figures:
            needs = f"is {length(figures['width'])} wide, and the agent needs {length(obstacle.limit)}"
            beside = "" if first == last else f" beside {last}"
            advice = f"Widen it by {change}" + (", or give the agent less `footing`." if agent.footing else ".")
            return f"the ledge of {first}{beside} {needs}", advice
        case "ledge":
            return f"the agent has no room to get onto {first}", "Make more room there."
        case "headroom":
            needs = f"is {length(figures['headroom'])}, and the agent needs {length(agent.height)}"
            return f"the headroom under {first} {needs}", f"Raise it by {change}."
        case "step" if is_cliff(agent, figures["step"]):
            words = f"nothing leads up the {length(figures['step'])} {across}"
            return words, "Add stairs or a ramp. If a ladder or a lift goes there, waive it."
        case "step":
            needs = f"is {length(figures['step'])} high, and the agent takes {length(agent.step)}"
            return f"the step {across} {needs}", f"Lower it by {change}, or add a step or a ramp."
        case "slope":
            needs = f"{decimal(figures['slope'], 1)}°, and the agent takes {decimal(agent.slope, 1)}°"
            return f"{first} slopes at {needs}", f"Make it {decimal(amount)}° gentler."
        case "drop":
            able = f"drops {length(agent.drop)}" if agent.drop > agent.step else f"steps down {length(agent.step)}"
            words = f"the drop {across} is {length(figures['drop'])} deep, and the agent only {able}"
            otherwise = f", or give the agent {_abilities(obstacle)}" if obstacle.is_confirmed else ""
            return words, f"Make it {change} shallower or add a way down{otherwise}."
        case "wall" if figures:
            return f"{first} is in the way of a jump of {length(figures['distance'])}", "Move it, or add another way."
        case "wall":
            size = f"{length(enough(2 * agent.radius))} wide and {length(enough(agent.height))} high"
            return f"{first} walls off the way", f"Make an opening {size}."
    return _of_a_jump(obstacle, agent, across, sides)


def _of_a_jump(obstacle: Obstacle, agent: Agent, across: str, sides: str) -> tuple[str, str]:
    figures, abilities, change = obstacle.figures, _abilities(obstacle), change_of(obstacle, agent)
    otherwise = f", or give the agent {abilities}." if obstacle.is_confirmed else ". There is no room for such a jump."
    if not can_jump(agent):
        rise = figures["rise"]
        apart = length(max(0.0, round(figures["distance"] - 2 * agent.footing, 2)))
        height = f" and {length(abs(rise))} {'up' if rise > 0 else 'down'}" if abs(rise) > agent.step else ""
        words = f"there is nothing to walk on between {sides}, {apart} across{height}, and the agent cannot jump"
        return words, f"Bridge it{otherwise}"
    verbs = {"jump_height": "rise", "jump_distance": "carry", "drop": "land lower by"}
    needs = [key for key in verbs if key in figures]
    if not needs:
        return f"the agent has no room to jump {across}", "Clear the space between them, or add another way."
    own = {"jump_height": agent.jump_height, "jump_distance": agent.jump_distance}
    own["drop"] = max(agent.drop, agent.jump_height)
    must = listed([f"{verbs[key]} {length(figures[key])}" for key in needs])
    words = f"a jump {across} would have to {must}, and the agent manages {listed([length(own[key]) for key in needs])}"
    by = f" by {length(change)}" if change else ""
    if needs == ["jump_height"]:
        return words, f"Lower the landing{by} or add a step on the way{otherwise}"
    return words, f"Bring them closer{by} or add a platform between them{otherwise}"


def _abilities(obstacle: Obstacle) -> str:
    figures, safe = obstacle.figures, obstacle.safe or {}
    amounts = {name: max(figures[key], safe.get(key, 0)) for key, name in _ABILITIES.items() if key in figures}
    return listed([f"a {name} of {length(enough(amount))}" for name, amount in amounts.items()])
