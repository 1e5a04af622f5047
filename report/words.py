"""Figures and lists as people read them. A resource's take the units of reports: bytes, milliseconds and metres."""

from collections.abc import Iterable, Sequence

COSTS = ("tri", "draw", "tex", "mem", "size")  # The columns of every table of costs.
_COUNTED = {
    "tri": ("triangle", None),
    "draw": ("draw call", None),
    "materials": ("material", None),
    "textures": ("texture", None),
    "meshes": ("mesh", "meshes"),
    "skinned_nodes": ("skinned node", None),
    "static_nodes": ("static node", None),
    "bones": ("bone", None),
    "lights": ("light", None),
    "physbones": ("PhysBone", None),
    "physbone_transforms": ("PhysBone transform", None),
    "physbone_colliders": ("PhysBone collider", None),
    "physbone_checks": ("PhysBone collision check", None),
    "contacts": ("contact", None),
    "constraints": ("constraint", None),
    "constraint_depth": ("chained constraint", None),
    "animators": ("animator", None),
    "particle_systems": ("particle system", None),
    "particles": ("particle", None),
    "particle_tri": ("mesh particle triangle", None),
    "particle_trails": ("particle trail module", None),
    "particle_collisions": ("particle collision module", None),
    "trail_renderers": ("trail renderer", None),
    "line_renderers": ("line renderer", None),
    "raycasts": ("raycast", None),
    "cloths": ("cloth", None),
    "cloth_vertices": ("cloth vertex", "cloth vertices"),
    "colliders": ("collider", None),
    "rigidbodies": ("rigidbody", "rigidbodies"),
    "audio_sources": ("audio source", None),
}
_BYTES = {"tex": "of texture memory", "mem": "of memory", "size": "on disk"}
_UNITS = {"ms": ("ms", "of frame time"), "texture_size": ("px", "along a texture's side"), "extent": ("m", "across")}


def byte_size(amount: int, digits: int = 1) -> str:
    """`5592404` is `5.3 MB`. Units are powers of 1024, as in specs."""
    for unit, size in (("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10)):
        if amount >= size:
            return f"{decimal(amount / size, digits)} {unit}"
    return counted(amount, "byte")


def decimal(value: float, digits: int = 3) -> str:
    """At most `digits` decimals, with no trailing zeros."""
    text = f"{value:,.{digits}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text


def counted(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], conjunction: str = "and", most: int = 8) -> str:
    """`a, b and c`; a list longer than `most` ends with how many were left out."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a slip for."""
    return next(iter(nearest_few(word, choices, 1, 0.55)), None)


def nearest_few(word: str, choices: Iterable[str], most: int = 3, likeness: float = 0) -> list[str]:
    """The nearest first."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    return [by_lower_case[match] for match in get_close_matches(word[:200].lower(), by_lower_case, most, likeness)]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence of help for an unknown name."""
    known = sorted(choices)
    if match := nearest(word, known):
        return f"Did you mean `{match}`?"
    return f"Choose from {listed([f'`{name}`' for name in known], 'or', 20)}." if known else "None is declared."


def bare(resource: str, amount: float) -> str:
    """`12,400`, `5.33 MB` or `0.9 ms`."""
    if resource in _BYTES:
        return byte_size(int(amount), 2)
    if resource in _UNITS:
        return f"{decimal(amount, 3 if amount >= 0.001 else 6)} {_UNITS[resource][0]}"
    return f"{amount:,}"


def bounded(resource: str, amount: float, at_least: bool) -> str:
    """`≥ 12,400` for a lower bound."""
    return f"≥ {bare(resource, amount)}" if at_least else bare(resource, amount)


def signed(resource: str, amount: float) -> str:
    return f"{'+' if amount > 0 else '−'}{bare(resource, abs(amount))}" if round(amount, 6) else "0"


def spelled(resource: str, amount: float) -> str:
    """`12,400 triangles`, `5.33 MB of texture memory` or `0.9 ms of frame time`."""
    if resource in _COUNTED:
        return counted(int(amount), *_COUNTED[resource])
    return f"{bare(resource, amount)} {_BYTES.get(resource) or _UNITS[resource][1]}"


def excess(resource: str, use: float, limit: float) -> str:
    """`4,400 (55%)`. The amount is there because two figures that differ may round to the same words."""
    amount = bare(resource, use - limit)
    if not limit:
        return amount
    percent = 100 * (use - limit) / limit
    return f"{amount} ({decimal(percent, 0 if percent >= 10 else 1)}%)" if percent >= 0.1 else amount
