"""Where `me run` keeps a game's save."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path


def save_path(game: Path, name: str | None) -> Path:
    """A save with no name goes by where its game is, so that two games never share one."""
    folder = Path(os.getenv("ME_SAVE_DIR") or user_data_path("magicengine", appauthor=False) / "saves")
    place = game.resolve()
    name = name or f"{place.stem[:40]}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:12]}"
    return folder / f"{name}.json"
