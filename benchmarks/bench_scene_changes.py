"""What a hundred scene changes add to memory, in the Python player and in Chromium.

Three lit scenes with textures, text and spawned copies lead round in a ring. Each player first goes round it five
times, so that code which is loaded or compiled on first use is not taken for a leak.
"""

import gc
import itertools
import json
import shutil
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import PIL.Image
from bench_web import SWIFTSHADER, opened
from playwright.sync_api import CDPSession, sync_playwright
from timing import verdict

from magicengine import api
from magicengine.engine.pack.package import open_package
from magicengine.engine.platform.window import Input
from magicengine.engine.rhi.device import open_device
from magicengine.engine.runtime.player import Player

SCENES, WARM_UP, CHANGES = 3, 15, 102  # Whole laps, so that both ends are in one scene.
STEPS = 4  # In each scene.
SCENE = """mir 1
node eye : camera {{ attrs: {{ position=[0, 4, 9], look_at=[0, 0, 0] }} }}
node sun : light.directional {{ attrs: {{ direction=[-3, -8, -4], shadows=true }} }}
node image : material.texture {{ attrs: {{ image="{number}.png" }} }}
node paint : material.pbr {{ attrs: {{ color=image }} }}
node floor : shape.box {{ attrs: {{ size=[12, 1, 12], position=[0, -1, 0], material=paint }} }}
node ball : shape.sphere {{ attrs: {{ radius=0.3, material=paint }} }}
node balls : logic.template {{ attrs: {{ node=ball, copies=50 }} }}
node laps : logic.var {{ attrs: {{ type=int, scope=game }} }}
node label : text {{ attrs: {{ text="{{laps}}" }} }}
node onward : scene.link {{ attrs: {{ scene="{onward}.mir" }} }}
node rule : logic.machine {{
  attrs: {{
    start="laps += 1; for i in 0..50 {{ spawn(ball, random(-5.0, 5.0), random(0.0, 3.0)) }}",
    step="if steps == {steps} {{ go(onward) }}",
  }}
}}
"""
COUNT_GL_OBJECTS = """() => {
  const gl = WebGL2RenderingContext.prototype;
  window.living = new Set();
  for (const make of Object.getOwnPropertyNames(gl).filter((name) => name.startsWith("create"))) {
    const [create, free] = [gl[make], gl[make.replace("create", "delete")]];
    gl[make] = function (...given) { const made = create.apply(this, given); living.add(made); return made; };
    gl[make.replace("create", "delete")] = function (made) { living.delete(made); free.call(this, made); };
  }
}"""
CHANGE = f"async (count) => {{ while (count--) await magicengine.advance({STEPS}); }}"

Use = dict[str, float]


def build(folder: Path) -> None:
    for number in range(SCENES):
        pixels = np.random.default_rng(number).integers(0, 255, (256, 256, 3), np.uint8)
        PIL.Image.fromarray(pixels).save(folder / f"{number}.png")
        (folder / f"{number}.mir").write_text(SCENE.format(number=number, onward=(number + 1) % SCENES, steps=STEPS))
    report = api.build("0.mir", target="web", output="out", cwd=folder)
    assert report.ok, report.diagnostics


def in_python(folder: Path) -> list[Use]:
    gc.set_threshold(2_000_000, 50, 50)  # As the command line does.
    tracemalloc.start()
    clock, uses = partial(next, itertools.count(0, 4_000_000)), []
    with open_package(folder, "out") as package, Player(open_device, package, None, (64, 36), clock) as player:
        for visits in (WARM_UP, WARM_UP + CHANGES):
            while player.game.session.visits <= visits:
                player.update(Input())
                player.draw()
                assert not player.trouble, player.trouble
            resources = player.scene.device.resources
            heap = tracemalloc.get_traced_memory()[0]
            uses.append({"heap": heap, "GPU bytes": resources.bytes(), "GPU objects": resources.count()})
    tracemalloc.stop()
    return uses


def javascript_heap(tools: CDPSession) -> tuple[int, int]:
    """The bytes of its objects and array buffers, and of V8's code."""
    chunks: list[str] = []
    tools.on("HeapProfiler.addHeapSnapshotChunk", lambda event: chunks.append(event["chunk"]))
    tools.send("HeapProfiler.takeHeapSnapshot")
    snapshot = json.loads("".join(chunks))
    meta = snapshot["snapshot"]["meta"]
    nodes = dict(zip(meta["node_fields"], np.reshape(snapshot["nodes"], (-1, len(meta["node_fields"]))).T, strict=True))
    is_code, is_native = (nodes["type"] == meta["node_types"][0].index(kind) for kind in ("code", "native"))
    buffers = tools.send("Runtime.getHeapUsage")["backingStorageSize"]
    return int(nodes["self_size"][~is_code & ~is_native].sum()) + buffers, int(nodes["self_size"][is_code].sum())


def in_chromium(folder: Path) -> list[Use]:
    path = shutil.which("chromium") or shutil.which("google-chrome") or sys.exit("This benchmark needs Chromium.")
    with sync_playwright() as playwright:
        launch, uses = partial(playwright.chromium.launch, executable_path=path, args=SWIFTSHADER), []
        with opened(launch, folder, "magicengine") as page:
            page.set_viewport_size({"width": 64, "height": 36})
            page.evaluate("magicengine.ready")
            page.evaluate(COUNT_GL_OBJECTS)
            tools = page.context.new_cdp_session(page)
            for count in (WARM_UP, CHANGES):
                page.evaluate(CHANGE, count)
                data, code = javascript_heap(tools)
                print(f"  Chromium holds {code:,} bytes of compiled code, which grows as functions become hot")
                gpu_bytes, objects = page.evaluate("[magicengine.stats.gpuBytes, living.size]")
                uses.append({"heap": data, "GPU bytes": gpu_bytes, "GPU objects": objects})
            assert page.evaluate("magicengine.snapshot().laps") == WARM_UP + CHANGES
    return uses


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        build(folder := Path(scratch))
        for player, measured in (("Python", in_python), ("Chromium", in_chromium)):
            before, after = measured(folder / "out")
            for name, amount in before.items():
                print(f"  {player}'s {name}: {amount:,}, and then {after[name]:,}")
                verdict(f"growth of {player}'s {name}, in %", 100 * (after[name] / amount - 1), at_most=3)


if __name__ == "__main__":
    main()
