"""Grows and renders the pictures in the READMEs: python make_pictures.py [FOLDER]. Run make_kit.py first."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

TOWN = Path(__file__).resolve().parent
SHOTS = {  # The size, where the camera stands, and what it looks at.
    "town": ("960x540", "2 6.2 48", "0 3.2 0"),
    "village": ("640x400", "19 29 50", "0 0 3"),
    "flat": ("640x400", "0 14.6 5", "0 0 0.1"),
}


def me(*args: str | Path) -> None:
    subprocess.run([Path(sys.executable).with_name("me"), *args], cwd=TOWN, check=True)


def main() -> None:
    folder = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else TOWN.parents[1] / "docs" / "images"
    for name, (size, camera, target) in SHOTS.items():
        with TemporaryDirectory(dir=TOWN / "scenes") as scratch:
            scene, frame = Path(scratch, f"{name}.mir"), Path(scratch, "frame.png")
            me("grow", name, "--seed", "1", "-o", scene)
            view = "--camera", *camera.split(), "--look-at", *target.split(), "--fov", "42"
            me("render", scene, "--target", "tier0", "--backend", "gl", "--size", size, *view, "-o", frame)
            with Image.open(frame) as picture:
                picture.convert("RGB").save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
