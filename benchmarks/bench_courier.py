"""examples/courier: its steps in Python, its main package, and its first frame against three.js in Chromium.

Give a folder to keep both players' first frames in.
"""

import io
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import OpenEXR
import PIL.Image
import yaml
from bench_web import PEER_PAGE, PLAYERS, ROUNDS, SWIFTSHADER, bundle_peer, opened
from playwright.sync_api import sync_playwright
from timing import verdict

from magicengine import api
from magicengine.compiler.bake.skies import painted
from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.game import Game
from magicengine.engine.runtime.logic.script import Playback

EXAMPLE = Path(__file__).parents[1] / "examples" / "courier"


def build(folder: Path, target: str, output: str) -> None:
    report = api.build(".", target=target, output=output, cwd=folder)
    assert report.ok, report.diagnostics
    files = (path for path in (folder / output).rglob("*") if path.is_file())
    main = sum(path.stat().st_size for path in files if path.relative_to(folder / output).parts[0] != "parts")
    verdict(f"the main package on {target}, in MB", main / 1e6, at_most=2)


def play(folder: Path) -> None:
    """Logic, physics and posing, with no drawing. A step that enters a scene is its loading, and is told apart."""
    game, seconds, entering = Game(open_package(folder / "out", "out")), [], []
    script = Playback(yaml.safe_load((folder / "scripts/win.yaml").read_text()))
    while game.session.scene != "scenes/result":
        start, visits = time.perf_counter(), game.session.visits
        game.step(script.next(game.session))
        (seconds if game.session.visits == visits else entering).append(time.perf_counter() - start)
    verdict(f"steps a second in Python, over {len(seconds):,}", len(seconds) / sum(seconds), at_least=60)
    verdict("the same, at the speed of the slowest step in 100", 1 / np.percentile(seconds, 99), at_least=60)
    print(f"  The longest step takes {1000 * max(seconds):.0f} ms, and entering a scene {1000 * max(entering):.0f} ms.")


def race(folder: Path, pictures: Path | None) -> None:
    shutil.copytree(folder / "assets", peer := folder / "three")
    (peer / "index.html").write_text(PEER_PAGE)
    OpenEXR.File({}, {"RGB": painted("day", 256).astype(np.float16)}).write(str(peer / "sky.exr"))
    bundle_peer("courier.js", peer)
    times: dict[str, list[float]] = {player: [] for player in PLAYERS}
    with sync_playwright() as playwright:
        launch = partial(playwright.chromium.launch, executable_path=shutil.which("chromium"), args=SWIFTSHADER)
        for _ in range(ROUNDS):
            for player, (part, name) in PLAYERS.items():
                with opened(launch, folder / part, name) as page:
                    times[player].append(page.evaluate("firstFrame"))
                    picture = PIL.Image.open(io.BytesIO(page.screenshot()))
                assert np.asarray(picture).std() > 20, f"{player} drew nothing"
                if pictures:
                    picture.save(pictures / f"{part}.png")
    ours, theirs = map(statistics.median, times.values())
    verdict(f"time to the first frame, {ours:.0f} ms over three.js's {theirs:.0f}", ours / theirs, at_most=1)


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        shutil.copytree(EXAMPLE, folder := Path(root, "courier"), ignore=shutil.ignore_patterns("assets", "build"))
        subprocess.run([sys.executable, folder / "make_models.py"], check=True)
        build(folder, "wechat-android", "wechat")
        build(folder, "web", "out")
        play(folder)
        race(folder, Path(sys.argv[1]) if sys.argv[1:] else None)


if __name__ == "__main__":
    main()
