"""From materials, through textures and samplers, to the bytes of images."""

from typing import NamedTuple

from ..blob import Blob
from ..fault import Fault
from ..gaps import IMAGE
from ..reading import Reading
from .buffers import View
from .container import resolve_uri
from .member import Member

# Extensions whose image replaces a texture's own, in the order that loaders prefer them.
IMAGE_EXTENSIONS = ("KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "MSFT_texture_dds")

FILTERS_WITHOUT_MIPMAPS = (9728, 9729)  # NEAREST and LINEAR.


class Texture(NamedTuple):
    image: tuple[Blob, str] | None  # With its name.
    mipmapped: bool


def read_textures(reading: Reading, root: Member, views: list[View]) -> list[Texture]:
    images = [_image(reading, member, number, views) for number, member in enumerate(root.children("images"))]
    samplers = [member.integer("minFilter", 0) not in FILTERS_WITHOUT_MIPMAPS for member in root.children("samplers")]
    return [_texture(member, images, samplers) for member in root.children("textures")]


def read_materials(root: Member, textures: list[Texture]) -> list[list[Texture]]:
    """The textures of each material."""
    materials = [_textures_in(member, textures) for member in root.children("materials")]
    # VRM 0.x lists each material's toon textures at the top of the file instead.
    if vrm := root.extension("VRM"):
        for used, properties in zip(materials, vrm.children("materialProperties"), strict=False):
            if slots := properties.child("textureProperties"):
                used += [slots.item(slot, textures, "textures") for slot in slots.fields if slots.fields[slot] != -1]
    return materials


def _image(reading: Reading, member: Member, number: int, views: list[View]) -> tuple[Blob, str] | None:
    uri = member.text("uri")
    if uri is not None:
        try:
            blob, name = resolve_uri(reading, member, uri)
        except Fault as fault:
            reading.flaw(fault, IMAGE)
            return None
    elif "bufferView" in member:
        blob, name = member.item("bufferView", views, "buffer views").blob, None
    else:
        raise member.fault("an image needs a `uri` or a `bufferView`")
    return blob, name or f"{reading.file.name}#{number}"


def _texture(member: Member, images: list[tuple[Blob, str] | None], samplers: list[bool]) -> Texture:
    image = member.optional_item("source", images, "images")
    if "extensions" in member:
        for name in reversed(IMAGE_EXTENSIONS):
            if extension := member.extension(name):
                image = extension.optional_item("source", images, "images") or image
    return Texture(image, member.optional_item("sampler", samplers, "samplers") is not False)


def _textures_in(material: Member, textures: list[Texture]) -> list[Texture]:
    """By convention every texture slot is named `...Texture`, so this also covers extensions yet to be written."""
    found = []
    pending = [(material, False)]
    for member, in_extension in pending:
        for key, value in member.fields.items():
            is_slot = key.endswith("Texture") and value is not None
            # A vendor may use such a name for something else.
            if is_slot and (not in_extension or (type(value) is dict and "index" in value)):
                found.append(member.required_child(key).item("index", textures, "textures"))
            elif key in ("pbrMetallicRoughness", "extensions") or (type(value) is dict and key != "extras"):
                if child := member.child(key):
                    pending.append((child, in_extension or key == "extensions"))
            elif in_extension and type(value) is list and key != "extras":
                pending += [(Member(x, member, key, at), True) for at, x in enumerate(value) if type(x) is dict]
    return found
