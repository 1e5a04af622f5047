"""The numbers of a material that can be painted into a texture, so that materials which differ in them can be one."""

from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

from ...assets.gltf.references import Json
from .materials import Path
from .primitives import extensions_of

_PBR = "pbrMetallicRoughness"
_STRENGTH, _SPECULAR, _IOR = "KHR_materials_emissive_strength", "KHR_materials_specular", "KHR_materials_ior"
_DIELECTRIC = 0.04  # What a surface reflects head on, at the default index of refraction.


class Factor(NamedTuple):
    holder: Path
    name: str
    texture: str  # The slot beside it that it multiplies,
    channel: int  # from this channel on.
    default: tuple[float, ...]

    @property
    def slot(self) -> Path:
        return *self.holder, self.texture


_EMISSIVE = Factor((), "emissiveFactor", "emissiveTexture", 0, (0, 0, 0))
_SPECULAR_COLOR = Factor(("extensions", _SPECULAR), "specularColorFactor", "specularColorTexture", 0, (1, 1, 1))
FACTORS = (
    Factor((_PBR,), "baseColorFactor", "baseColorTexture", 0, (1, 1, 1, 1)),
    Factor((_PBR,), "roughnessFactor", "metallicRoughnessTexture", 1, (1,)),
    Factor((_PBR,), "metallicFactor", "metallicRoughnessTexture", 2, (1,)),
    _EMISSIVE,
    _SPECULAR_COLOR,
    Factor(("extensions", _SPECULAR), "specularFactor", "specularTexture", 3, (1,)),
)

Values = dict[Factor, np.ndarray]


def take_factors(material: Json, extensions_used: Set[str]) -> Values:
    """Takes them out of the material. What is left may have empty objects, for `drop_empty`."""
    values = {}
    for factor in FACTORS:
        stated = np.ravel(holder(material, factor.holder).pop(factor.name, factor.default))
        values[factor] = np.array([*stated, *factor.default[len(stated) :]][: len(factor.default)], float)
    extensions = extensions_of(material)
    values[_EMISSIVE] *= extensions.pop(_STRENGTH, {}).get("emissiveStrength", 1)
    # On a surface that lets no light in, the index only scales the reflection.
    if _SPECULAR in extensions_used and extensions.keys() == {_SPECULAR, _IOR}:
        ior = extensions.pop(_IOR).get("ior", 1.5)
        values[_SPECULAR_COLOR] *= ((ior - 1) / (ior + 1)) ** 2 / _DIELECTRIC
    return values


def put_factors(material: Json, members: Sequence[Values]) -> dict[Path, np.ndarray]:
    """Gives it each factor on which the members agree. For the others, returns by slot each member's gains."""
    gains: dict[Path, np.ndarray] = {}
    for factor in FACTORS:
        values = np.array([member[factor] for member in members])
        value = values[0]
        if (values != value).any():
            value = np.full(len(value), max(1.0, values.max()))
            slot = gains.setdefault(factor.slot, np.ones((len(members), 4)))
            slot[:, factor.channel : factor.channel + len(value)] = values / value
        if factor is _EMISSIVE and (strength := float(value.max())) > 1:
            holder(material, ("extensions", _STRENGTH))["emissiveStrength"] = strength
            value = value / strength
        if tuple(value) != factor.default:
            holder(material, factor.holder)[factor.name] = value.tolist() if len(value) > 1 else float(value[0])
    return gains


def drop_empty(material: Json) -> None:
    """The objects that mean nothing when they are empty."""
    for parent, key in ((extensions_of(material), _SPECULAR), (material, "extensions"), (material, _PBR)):
        if parent.get(key) == {}:
            del parent[key]


def holder(material: Json, path: Path) -> Json:
    """The object at a path, which is made if it is missing."""
    for key in path:
        material = material.setdefault(key, {})
    return material
