"""What `me fit` writes is loaded and drawn by three.js in Chromium, which shares no code with us."""

import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from magicengine import api
from support.models import Model
from support.pages import Visits, chromium

THREE = Path(sys.prefix, "web/node_modules/three")
MODULES = (
    *("build/three.module.js", "build/three.core.js"),
    *(
        f"examples/jsm/{name}.js"
        for name in ("loaders/GLTFLoader", "loaders/DRACOLoader", "libs/meshopt_decoder.module")
    ),
    *(f"examples/jsm/utils/{name}.js" for name in ("BufferGeometryUtils", "SkeletonUtils")),
    *(f"examples/jsm/libs/draco/{name}" for name in ("draco_wasm_wrapper.js", "draco_decoder.wasm")),
)
PAGE = b"""<!doctype html><link rel="icon" href="data:,">
<script type="importmap">{"imports": {"three": "./build/three.module.js"}}</script>
<script type="module">
import * as THREE from "three";
import { GLTFLoader } from "./examples/jsm/loaders/GLTFLoader.js";
import { DRACOLoader } from "./examples/jsm/loaders/DRACOLoader.js";
import { MeshoptDecoder } from "./examples/jsm/libs/meshopt_decoder.module.js";
const draco = new DRACOLoader().setDecoderPath("./examples/jsm/libs/draco/");
const loader = new GLTFLoader().setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
const renderer = new THREE.WebGLRenderer();
renderer.setSize(64, 64);
const camera = new THREE.OrthographicCamera(-1.2, 1.2, 1.2, -1.2, -2, 2);
window.draw = async (url) => {
  const { scene } = await loader.loadAsync(url);
  renderer.render(scene.add(new THREE.AmbientLight("white", Math.PI)), camera);
  const gl = renderer.getContext(), pixels = new Uint8Array(64 * 64 * 4);
  gl.readPixels(0, 0, 64, 64, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return [renderer.info.render.triangles, [...pixels]];
};
</script>"""


def painted_hill(cells=32):
    """Its image runs from black to red one way and to green the other, with a grain that PNG cannot shrink."""
    built, side = Model(), cells + 1
    uvs = [(x / cells, y / cells) for y in range(side) for x in range(side)]
    points = [(2 * u - 1, 1 - 2 * v, 0.3 * np.sin(4 * u) * np.sin(5 * v)) for u, v in uvs]
    corners = [y * side + x for y in range(cells) for x in range(cells)]
    indices = built.accessor([corner + step for corner in corners for step in (0, side, 1, 1, side, side + 1)], "H")
    pixels = np.dstack([*np.mgrid[:256, :256], np.random.default_rng(0).integers(0, 32, (256, 256))])
    PIL.Image.fromarray(pixels.astype(np.uint8)).save(image := io.BytesIO(), "PNG")
    material = built.material(image.getvalue())
    built.json["images"][0]["mimeType"] = "image/png"
    built.json["materials"][material]["pbrMetallicRoughness"]["metallicFactor"] = 0
    attributes = {"POSITION": built.accessor(points), "TEXCOORD_0": built.accessor(uvs)}
    primitive = {"attributes": attributes, "indices": indices, "material": material}
    built.root(mesh=built.add("meshes", primitives=[primitive]))
    return built.glb()


@pytest.fixture(scope="module")
def draw():
    if not THREE.exists():
        (pytest.fail if os.getenv("ME_REQUIRE_BROWSER") else pytest.skip)("needs three.js, which dev.py test installs")
    with chromium() as browser, Visits(browser) as visits:
        files = {"index.html": PAGE} | {name: (THREE / name).read_bytes() for name in MODULES}
        (page := visits.page()).goto(visits.host(files).url)

        def draw(path):
            files[name := f"{len(files)}.glb"] = path.read_bytes()
            triangles, pixels = page.evaluate("(url) => draw(url)", name)
            assert visits.said == []
            return triangles, np.reshape(pixels, (64, 64, 4))[..., :3]

        yield draw


@pytest.mark.parametrize(
    ("limits", "extensions"),
    [
        ({"tri": 500, "tex": "100KB"}, []),
        ({"size": "16KB"}, ["EXT_meshopt_compression", "KHR_mesh_quantization", "EXT_texture_webp"]),
        ({"size": "12KB"}, ["KHR_draco_mesh_compression"]),
    ],
)
def test_three_js_draws_a_fitted_file_like_its_source(tmp_path, draw, limits, extensions):
    (tmp_path / "hill.glb").write_bytes(painted_hill())
    (tmp_path / "c.yaml").write_text(json.dumps({"kind": "contract", "each": limits, "extensions": extensions}))
    report = api.fit(["hill.glb"], contract="c.yaml", max_error="10%", output="out", cwd=tmp_path)
    assert report.ok, report.diagnostics
    fitted = tmp_path / "out/hill.glb"
    assert all(name.encode() in fitted.read_bytes() for name in extensions[:1])

    (_, before), (triangles, after) = draw(tmp_path / "hill.glb"), draw(fitted)
    assert 0 < triangles <= limits.get("tri", 2048)
    assert before.std() > 50
    assert np.abs(after - before).mean() < 3
