"""Writes the courier's models: python make_models.py [FOLDER]"""

import sys
from pathlib import Path

from art import cast, levels
from art.glb import glb


def main() -> None:
    models = {
        make.__name__: make() for make in (cast.courier, cast.goose, cast.letter, cast.crate, cast.postbox, cast.arrow)
    }
    for make in (levels.harbour, levels.market, levels.rooftops):
        town = make()
        models |= {make.__name__: town.solid, f"{make.__name__}_trim": town.trim}
    folder = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).with_name("assets"))
    folder.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        (folder / f"{name}.glb").write_bytes(glb(name, model))


if __name__ == "__main__":
    main()
