"""The steps of a material. Shaders are generated from them, and the reference renderer interprets them.

Each step gives four numbers. `a`, `b` and `t` are earlier steps, and `p` is a row of the material's parameters.
"""

from enum import IntEnum


class Shade(IntEnum):
    CONSTANT = 0  # p
    TEXTURE = 1  # slot, p: rows p and p + 1 are each (x, y, offset, set), and give u and v from that set of UVs.
    # A third operand of 1 says that it is a split normal map, with x in its colour, y in its alpha, and no z.
    CHANNEL = 2  # a, channel: as a grey.
    MULTIPLY = 3  # a, b
    LERP = 4  # a, b, t: by the red of t, held between 0 and 1.
    UNPACK = 5  # a: from 0 to 1, to -1 to 1.
    ADD = 6  # a, b


OUTPUTS = ("color", "metallic", "roughness", "normal", "occlusion", "emissive")
# Further outputs, after the glTF extensions that bring them. A material has all those of an extension, or none.
EXTENSIONS = {
    "specular": ("specular", "specular_color", "ior"),
    "clearcoat": ("clearcoat", "clearcoat_roughness", "clearcoat_normal"),
    "sheen": ("sheen", "sheen_roughness"),
    "transmission": ("transmission",),
    "volume": ("thickness", "absorption"),  # A metre lets through exp(-absorption) of each colour.
}
