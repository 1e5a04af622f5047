"""Models of any format as glTF, and glTF in the formats that we can write."""

from .formats import can_write, exported, holds_extensions
from .materials import converted_from, storable
from .to_gltf import as_gltf

__all__ = ["as_gltf", "can_write", "converted_from", "exported", "holds_extensions", "storable"]
