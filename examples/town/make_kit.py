"""Draws the kit into this project's vault, and makes the courier who walks there: python make_kit.py"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from pieces import flat, furniture, ground, houses, plants, street, village
from pieces.kit import Model, glb

TOWN = Path(__file__).resolve().parent
PROVENANCE = "--licence", "LicenseRef-MagicEngine", "--source", "examples/town/make_kit.py"


def draw_kit(folder: Path) -> None:
    """Each piece is a model, and a sidecar that says what it is."""
    for module in (ground, houses, street, plants, village, flat, furniture):
        for piece in module.kit.pieces:
            piece.draw(model := Model())
            (folder / f"{piece.name}.glb").write_bytes(glb(piece.name, model))
            (folder / f"{piece.name}.vault.yaml").write_text(yaml.safe_dump(piece.sidecar), encoding="utf-8")


def main() -> None:
    with TemporaryDirectory() as folder:
        draw_kit(Path(folder))
        me = Path(sys.executable).with_name("me")
        subprocess.run([me, "vault", "add", folder, *PROVENANCE, "--replace"], cwd=TOWN, check=True)
    subprocess.run([sys.executable, TOWN.with_name("courier") / "make_models.py"], check=True)


if __name__ == "__main__":
    main()
