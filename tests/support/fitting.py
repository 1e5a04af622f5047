"""Small models that are worth fitting, and projects of them."""

import io
import json

import numpy as np
import PIL.Image

from magicengine import api
from magicengine.assets.gltf.editable import Gltf
from magicengine.assets.gltf.write import written
from support.documents import add_mesh, terrain
from support.projects import write

TRI = 450  # Of a hill.


def clouds(side=64, seed=0, format="png"):
    """Smooth, so that halving it loses a little."""
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 6, 3), np.uint8)
    file = io.BytesIO()
    PIL.Image.fromarray(coarse).resize((side, side), PIL.Image.Resampling.BICUBIC).save(file, format)
    return file.getvalue()


def hill(name="m.glb", seed=0, image=None, uri=None, parts=1, side=16):
    """The model's files, by path from its folder. With a `uri`, its image is a file."""
    gltf, fields = Gltf.empty(), {}
    if image:
        gltf.add_image(image)
        if uri:
            gltf.set_image(0, image, uri)
        slot = {"baseColorTexture": {"index": gltf.add("textures", {"source": 0})}, "metallicFactor": 0}
        fields["material"] = gltf.add("materials", {"pbrMetallicRoughness": slot, "doubleSided": True})
    for part in range(parts):
        attributes, indices = terrain(side, seed=seed + part)
        add_mesh(gltf, {name: attributes[name] for name in ("POSITION", "NORMAL", "TEXCOORD_0")}, indices, **fields)
        gltf.json["nodes"][-1] |= {"name": f"part{part}", "translation": [part, 0, 0]}
    return written(gltf, name)


def project(folder, files, **contract):
    contract.setdefault("content", [name for name in files if name.endswith((".glb", ".gltf"))])
    return write(folder, {**files, "specs/c.yaml": json.dumps({"kind": "contract", **contract})})


def fitted(folder, *paths, **options):
    """Into a folder beside the project. Gives the report, and each file's result."""
    options = {"max_error": "25%", "output": folder.with_name("out"), **options}
    report = api.fit(paths, cwd=folder, **options)
    return report, {result.file: result for result in report.results_of(api.FitResult)}


def tree(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files if path.name != ".me-fit.json"}


def passes(folder):
    """Whether what was written beside the project meets the project's specs."""
    out = write(folder.with_name("out"), {f"specs/{name}": data for name, data in tree(folder / "specs").items()})
    return api.check(cwd=out).ok


def codes(report, severity="error"):
    return [found.code for found in report.diagnostics if found.severity == severity]
