"""A step of rigs that behaviour steers, in Python and in Chromium. Both must give one digest.

Each rig has 25 bones, and a blend space, a player and a layer over four clips. It crossfades twice a second.
"""

import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from bench_web import SWIFTSHADER, build, opened
from playwright.sync_api import sync_playwright
from timing import verdict
from web.scenes import Scene

from magicengine.engine.pack.package import open_package
from magicengine.engine.runtime.game import Game

STEPS, ROUNDS, FEW, MANY = 60, 5, 20, 200
IN_CHROMIUM = f"""async () => {{
  await magicengine.advance({STEPS * ROUNDS});
  const [digest, times] = [magicengine.digest(), []];
  for (let round = 0; round < {ROUNDS}; round++) {{
    const start = performance.now();
    await magicengine.advance(600);
    times.push(performance.now() - start);
  }}
  return [Math.min(...times) / 600, digest];
}}"""


def scene(rigs: int) -> str:
    clips = {"walk": "", "run": "speed=2", "jump": "loop=false", "wave": "loop=false"}
    nodes = [
        *((id, "anim.clip", "", f'asset="model.glb", {attrs}') for id, attrs in clips.items()),
        ("gait", "anim.blend_space", "walk, run", "at=[0, 1], by=0.4"),
        ("body", "anim.player", "gait, jump", ""),
        ("arms", "anim.layer", "body, wave", "bones=[1, 2, 3], autoplay=true"),
        ("guard", "mesh.animated", "", 'asset="model.glb", animation=arms'),
        ("guards", "logic.template", "", f"node=guard, copies={rigs}"),
        ("muster", "logic.machine", "", f'start="for i in 0..{rigs} {{ spawn(guard, i, 0) }}"'),
        ("drill", "logic.machine", "", 'node=guard, step="animate(self, steps % 60 < 30 ? gait : jump)"'),
    ]
    lines = (f"node {id} : {op} {{ inputs: [{inputs}] attrs: {{ {attrs} }} }}\n" for id, op, inputs, attrs in nodes)
    return "mir 1\n" + "".join(lines)


def in_python(folder: Path) -> tuple[float, str]:
    """With every bone posed and placed, as for a frame."""
    game, times = Game(open_package(folder, "out")), []
    for _ in range(ROUNDS):
        start = time.process_time()
        for _ in range(STEPS):
            game.step()
            game.stage.snapshot()
        times.append(time.process_time() - start)
    return 1000 * min(times) / STEPS, game.session.digest()


def main() -> None:
    path = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("This benchmark needs Chromium.")
    times = dict[tuple[str, int], float]()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        folder, launch = Path(scratch), partial(playwright.chromium.launch, executable_path=path, args=SWIFTSHADER)
        (folder / "model.glb").write_bytes(Scene(5, 0, False).glb)
        for rigs in (FEW, MANY):
            build(folder, scene(rigs))
            results = {"Python": in_python(folder / "out")}
            with opened(launch, folder / "out", "magicengine") as page:
                results["Chromium"] = page.evaluate(IN_CHROMIUM)
            for player, (milliseconds, _) in results.items():
                print(f"  {rigs} rigs in {player:<10} {milliseconds:8.3f} ms a step")
                times[player, rigs] = milliseconds
            verdict("different digests", len({digest for _, digest in results.values()}), at_most=1)
    for player in ("Python", "Chromium"):
        verdict(f"ten times the rigs, in {player}", times[player, MANY] / times[player, FEW], at_most=MANY / FEW * 1.2)


if __name__ == "__main__":
    main()
