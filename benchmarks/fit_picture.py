"""Makes the README's picture: the alley's courier before and after `me fit`, as three.js draws it."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import PIL.Image
import PIL.ImageDraw
from fitting.judge import judging
from timing import ME

ROOT = Path(__file__).resolve().parents[1]
MODEL = "courier.glb"
SIDE, MARGIN = 400, 120  # The middle of the first view.
CONTRACT = "kind: contract\neach: {tri: 2000, tex: 128KB}\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, judging(pixel_ratio=2) as judge:
        folder = Path(temporary)
        subprocess.run([sys.executable, ROOT / "examples/alley/make_models.py", folder], check=True)
        (folder / "phone.yaml").write_text(CONTRACT)
        options = "--contract", "phone.yaml", "-o", "fitted", "--report", "fit.json"
        subprocess.run([ME, "fit", MODEL, *options], cwd=folder, check=True)
        results = json.loads((folder / "fit.json").read_bytes())["results"]
        strips = [PIL.Image.open(path) for path in judge.pair(folder / MODEL, folder / "fitted" / MODEL)]
    result = next(each for each in results if each["kind"] == "fit" and each["file"] == MODEL)
    picture = PIL.Image.new("RGB", (2 * SIDE, SIDE + 36), (226, 228, 232))
    for column, (strip, when) in enumerate(zip(strips, ("before", "after"), strict=True)):
        view = strip.crop((MARGIN, MARGIN, MARGIN + SIDE, MARGIN + SIDE))
        picture.paste(view, (column * SIDE, 0), view)
        caption = f"{when.title()}: {result[when]['tri']:,} triangles, {result[when]['tex'] / 1024:.0f} KB of textures"
        place = (column + 0.5) * SIDE, SIDE + 14
        PIL.ImageDraw.Draw(picture).text(place, caption, (30, 32, 38), anchor="mm", font_size=16)
    picture.save(ROOT / "docs/images/fit.png", optimize=True)


if __name__ == "__main__":
    main()
