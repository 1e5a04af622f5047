"""From a package to a scene that can be played, and what went wrong or cost extra on the way."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...report.diagnostic import Diagnostic, Place
from ...report.words import counted, listed
from ..pack.format import Pack
from ..pack.manifest import MAIN, PROFILE, Manifest, Profile
from ..pack.package import Package, file_name
from ..renderer.content import Content, load_content
from ..renderer.renderer import Renderer
from ..rhi.device import Device
from ..rhi.validation import ValidationError
from ..rules import DECODED, MALFORMED, REBUILD
from .stage import Stage
from .validation import require

_SIGNS_OF_NONSENSE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, ValidationError)


class Resident(Package):
    """A package that was never written."""

    def __init__(self, name: str, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        super().__init__(Path(), name, manifest)
        self.files = files
        self.mount(MAIN)

    def _bytes_of(self, file: str) -> bytes:
        return self.files[file]

    def _open(self, part: str) -> Pack:
        file = self.manifest.packs[part]
        return Pack(self.files[file], file_name(self.name, file), self.stats)


@dataclass(frozen=True, eq=False)
class Loaded:
    """A scene on a device."""

    package: Package
    device: Device
    stage: Stage
    renderer: Renderer

    def __post_init__(self) -> None:
        output = self.device.resources.get(self.renderer.output, "texture")
        require(
            self.stage.content.stored, (output.format, output.samples) == ("rgba8", 1), "a frame that is no picture"
        )

    @property
    def name(self) -> str:
        return self.stage.content.name

    @property
    def links(self) -> tuple[str, ...]:
        return self.package.manifest.scenes[self.name].links


@contextmanager
def following(package: Package) -> Iterator[None]:
    """A frame graph is a program, so only following it shows whether it makes sense."""
    try:
        yield
    except _SIGNS_OF_NONSENSE as error:
        if isinstance(package, Resident):  # The compiler has just made it, so the fault is ours.
            raise
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        message = f"{package.name} has a scene, a material or a frame graph that cannot be followed ({cause})"
        raise MALFORMED.error(Place(package.name), message, help=REBUILD) from error


def profile_of(package: Package) -> Profile:
    return Profile.from_meta(package.get(PROFILE).meta)


def fitted(size: tuple[int, int], profile: Profile) -> tuple[int, int]:
    """The largest frame of that shape, and no larger, whose targets the profile allows."""
    longest = max(size)
    most = min(longest, profile.limits.get("texture_size", longest))
    return max(1, size[0] * most // longest), max(1, size[1] * most // longest)


def content_of(package: Package, scene: str) -> Content:
    package.load_scene(scene)
    return load_content(package.get, scene)


def extra_costs(package: Package, content: Content, device: Device | None) -> list[Diagnostic]:
    """Tells of whatever could not be used as it was stored."""
    return package.stats.diagnostics(package.name) + (decoded_textures(package, content, device) if device else [])


def decoded_textures(package: Package, content: Content, device: Device) -> list[Diagnostic]:
    lacking = device.capabilities.decoded
    textures = {s.texture for material in content.materials for s in material.samplers if s.texture.format in lacking}
    if not textures:
        return []
    formats, some = sorted({texture.format for texture in textures}), counted(len(textures), "texture")
    message = f"this GPU cannot sample {listed(formats, 'or')}, so the CPU decoded {some} of {content.name}"
    data = {"textures": len(textures), "formats": formats}
    return [DECODED.at(Place(package.name), message, subjects=[content.name], data=data)]
