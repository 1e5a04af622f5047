"""The web player's size, its draws for 1,000 sprites, and its first and later frames against three.js in Chromium.

Both players show one glTF file with the same lights, size and 4 samples a pixel. three.js is bundled and minified with
only what the page uses. Chromium draws with SwiftShader, so a frame's time is that of its pixels in software.
`--egl` draws with the machine's own driver. With `GALLIUM_NOOP=1` as well, only the scripts are timed.
"""

import argparse
import gzip
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import PIL.Image
from playwright.sync_api import Browser, Page, sync_playwright
from timing import npm_peer, verdict
from web.scenes import SCENES, Scene

from magicengine import api
from magicengine.compiler.web.features import SOURCES, bundled

ROUNDS, FRAMES = 5, 12
PLAYERS = {"MagicEngine": ("out", "magicengine"), "three.js": ("three", "peer")}  # A folder, and the page's global.
SWIFTSHADER = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
EGL = ["--use-gl=angle", "--use-angle=gl-egl", "--enable-gpu", "--ignore-gpu-blocklist"]
CROWD = {"2,500 balls, 8 lamps and shadows": Scene(50, 8, True)}  # Too slow to draw in software.
PEER_PAGE = '<!doctype html><link rel="icon" href="data:,"><body style="margin:0"><script src="three.js"></script>'
# Reading a pixel back waits until the frame has been drawn.
WATCH = """
const finish = () => {
  const gl = document.querySelector("canvas").getContext("webgl2");
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  const now = performance.now();
  if (gl.getError()) throw new Error("WebGL refused a call, so this frame's time means nothing");
  return now;
};
const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
const firstFrame = parsed.then(() => NAME.ready).then(finish);
async function timeFrames(count) {
  const times = [];
  for (let start = finish(); times.length < count; start = performance.now()) {
    await NAME.advance(1);
    times.push([performance.now() - start, finish() - start]);
  }
  return times;
}
"""
Launch = Callable[[], Browser]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def end_headers(self) -> None:
        """A page that is isolated has a clock that ticks in 5 microseconds, and not in 100."""
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()


@contextmanager
def opened(launch: Launch, folder: Path, name: str) -> Iterator[Page]:
    """In a new browser, which has no file or shader in its caches. WebGL has been started once, as it takes a while."""
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server,
        launch() as browser,
    ):
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        page = browser.new_page(viewport={"width": 640, "height": 360})
        page.evaluate("document.createElement('canvas').getContext('webgl2').getError()")
        page.wait_for_timeout(500)
        page.add_init_script(WATCH.replace("NAME", name) + "Object.assign(window, { firstFrame, timeFrames });")
        page.goto(f"http://127.0.0.1:{server.server_port}/?manual")
        yield page
        server.shutdown()


def build(folder: Path, mir: str) -> None:
    (folder / "scene.mir").write_text(mir)
    report = api.build("scene.mir", target="web", output="out", cwd=folder)
    assert report.ok, report.diagnostics


def build_peer(folder: Path, scene: Scene) -> None:
    folder.mkdir()
    (folder / "index.html").write_text(PEER_PAGE)
    (folder / "model.glb").write_bytes(scene.glb)
    bundle_peer("three.js", folder, f"--define:SCENE={json.dumps(scene.settings)}")


def bundle_peer(name: str, folder: Path, *options: str) -> None:
    npm_peer("three", "0.188.0")
    modules = npm_peer("esbuild", "0.28.2") / "node_modules"
    source = Path(__file__).with_name("web").joinpath(name).read_bytes()
    command = [modules / ".bin/esbuild", "--bundle", "--minify", "--log-level=error", *options]
    subprocess.run([*command, f"--outfile={folder / 'three.js'}"], input=source, cwd=modules.parent, check=True)


def cpu_ms(page: Page) -> float:
    """Of all the browser's processes so far. Other work on the machine sways it less than it does the clock."""
    assert page.context.browser
    processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return 1000 * sum(each["cpuTime"] for each in processes)


def race(launch: Launch, folder: Path, title: str, scene: Scene, draws: bool) -> None:
    (folder / "model.glb").write_bytes(scene.glb)
    build(folder, scene.mir)
    build_peer(folder / "three", scene)
    times, pictures = defaultdict[tuple[str, str], list[float]](list), {}
    count = FRAMES if draws else 10 * FRAMES
    for _ in range(ROUNDS):
        for player, (part, name) in PLAYERS.items():
            with opened(launch, folder / part, name) as page:
                times["time to first frame", player].append(page.evaluate("firstFrame"))
                page.evaluate(f"timeFrames({count})")
                before = cpu_ms(page)
                scripts, frames = zip(*page.evaluate(f"timeFrames({count})"), strict=True)
                times["CPU time of a frame", player].append((cpu_ms(page) - before) / count)
                times["script time", player] += scripts
                times["frame time", player] += frames
                pictures[player] = np.asarray(PIL.Image.open(io.BytesIO(page.screenshot())).convert("RGB"), float)
    print(title)
    goals = {"script time": 0.5}
    if draws:
        goals |= {"time to first frame": 1, "frame time": 1, "CPU time of a frame": 1}
        ours, theirs = pictures.values()
        if ours.std() < 20 or (difference := np.abs(ours - theirs).mean()) > 5:
            sys.exit("The two players did not draw a like picture.")
        print(f"  The pictures differ by {difference:.1f} in 255 on average.")
    for what, goal in goals.items():
        ours, theirs = (statistics.median(times[what, player]) for player in PLAYERS)
        verdict(f"{what}, {ours:.2f} ms over three.js's {theirs:.2f}", ours / theirs, at_most=goal)


def count_sprite_draws(launch: Launch, folder: Path) -> None:
    for n in range(20):
        PIL.Image.new("RGBA", (32, 32), (12 * n, 200, 250 - 12 * n, 200)).save(folder / f"{n}.png")
    places = np.random.default_rng(1).uniform(-20, 20, (1000, 3)).round(2).tolist()
    sprites = (
        f'node s{n} : sprite {{ attrs: {{ image="{n % 20}.png", position={p} }} }}' for n, p in enumerate(places)
    )
    build(folder, "\n".join(sprites))
    with opened(launch, folder / "out", "magicengine") as page:
        stats = page.evaluate("firstFrame.then(() => magicengine.stats)")
    assert stats["triangles"] >= 2 * len(places)
    verdict("draws in a frame of 1,000 sprites of 20 images", stats["draws"], at_most=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--egl", action="store_true", help="draw with the machine's OpenGL driver")
    is_egl = parser.parse_args().egl
    draws = not (is_egl and os.environ.get("GALLIUM_NOOP"))
    path = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("This benchmark needs Chromium.")
    features = [*json.loads((SOURCES / "render/features.json").read_bytes()), "logic", "sound"]
    size = len(gzip.compress(bundled("web", features, None)))
    verdict("the player with every feature, in KB gzipped", size / 1000, at_most=100)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as root:
        flags = [*(EGL if is_egl else SWIFTSHADER), "--disable-background-networking"]
        launch = partial(playwright.chromium.launch, executable_path=path, args=flags)
        count_sprite_draws(launch, Path(tempfile.mkdtemp(dir=root)))
        for title, scene in (SCENES if draws else SCENES | CROWD).items():
            race(launch, Path(tempfile.mkdtemp(dir=root)), title, scene, draws)


if __name__ == "__main__":
    main()
