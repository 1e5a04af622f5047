"""The image files beside a model whose format cannot hold them itself."""

from ..arrays import Picture
from ..gltf.editable import Gltf, image_kind
from ..gltf.references import entries


class ImageFiles:
    def __init__(self, gltf: Gltf, stem: str) -> None:
        self.files: dict[str, bytes] = {}  # Those that have been asked for.
        self._gltf, self._stem = gltf, stem
        outside = filter(None, map(gltf.image_path, range(len(entries(gltf.json, "images")))))
        self._paths = {gltf.files[path]: path for path in outside}

    def path(self, picture: Picture) -> str:
        """Where the glTF has it. An image from inside the glTF gets a file that is named after the model."""
        own = f"{self._stem}-{picture.digest[:8]}{image_kind(picture.data).suffixes[0]}"
        path = self._paths.get(picture.data, own)
        self.files[path] = picture.data
        return path
