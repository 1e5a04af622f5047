"""`me optimize` on scenes with many textures, models or materials, and with ten times as many."""

import io
import os
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import PIL.Image
from timing import ME, run_once, verdict

Files = dict[str, str | bytes]


def _node(id: str, op: str, attrs: str) -> str:
    return f"node {id} : {op} {{ attrs: {{ {attrs} }} }}\n"


def _spot(n: int, count: int) -> str:
    row, column = divmod(n, round(count**0.5))
    return f"position=[{2 * column}, 0, {2 * row}]"


def _project(nodes: list[str], each: str) -> Files:
    contract = f"kind: contract\ntargets: [tier0]\ncontent: ['*.mir']\neach: {{{each}}}\n"
    return {"room.mir": "".join(nodes), "specs/limits.yaml": contract}


def textures(count: int) -> Files:
    """A box for each image of 64 pixels a side, and room for half of their memory."""
    rng, files, nodes = np.random.default_rng(0), {}, []
    for n in range(count):
        coarse, stream = rng.integers(0, 256, (3 + n % 4, 3 + n % 5, 3), np.uint8), io.BytesIO()
        PIL.Image.fromarray(coarse).resize((64, 64), PIL.Image.Resampling.BICUBIC).save(stream, "png")
        files[f"{n}.png"] = stream.getvalue()
        nodes.append(_node(f"t{n}", "material.texture", f'image="{n}.png"'))
        nodes.append(_node(f"m{n}", "material.pbr", f"color=t{n}"))
        nodes.append(_node(f"b{n}", "shape.box", f"material=m{n}, {_spot(n, count)}"))
    return files | _project(nodes, f"tex: {count * 2700}")


def models(count: int) -> Files:
    """Hills of 288 triangles each, and room for half of those."""
    rng, files, side = random.Random(0), {}, 13
    cells = [(side * row + column + 1) for row in range(side - 1) for column in range(side - 1)]
    faces = "".join(f"f {a} {a + side} {a + side + 1} {a + 1}\n" for a in cells)
    for n in range(count):
        across, along = rng.uniform(1, 5), rng.uniform(1, 5)
        points = ((x / side, z / side) for z in range(side) for x in range(side))
        lines = (f"v {x:.4f} {0.2 * np.sin(across * x) * np.cos(along * z):.4f} {z:.4f}\n" for x, z in points)
        files[f"{n}.obj"] = "".join(lines) + faces
    nodes = [_node(f"h{n}", "mesh.static", f'asset="{n}.obj", {_spot(n, count)}') for n in range(count)]
    return files | _project(nodes, f"tri: {count * 144}")


def _painted(count: int, more: Callable[[random.Random], str], each: str) -> Files:
    rng, nodes = random.Random(0), []
    for n in range(count):
        nodes.append(_node(f"m{n}", "material.pbr", f"color={[round(rng.random(), 3) for _ in 'rgb']}{more(rng)}"))
        nodes.append(_node(f"b{n}", "shape.box", f"material=m{n}, {_spot(n, count)}"))
    return _project(nodes, each)


def colours(count: int) -> Files:
    """Boxes that differ in colour alone, and room for two draws."""
    return _painted(count, lambda _: "", "draw: 2")


def materials(count: int) -> Files:
    """Boxes that differ in every way, and room for one material. No patch fits."""

    def finish(rng: random.Random) -> str:
        return f", metallic={rng.random():.3f}, roughness={rng.random():.3f}"

    return _painted(count, finish, "materials: 1")


def write(folder: Path, files: Files) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


def main() -> None:
    for kind, count, status in ((textures, 30, 0), (models, 30, 0), (colours, 100, 0), (materials, 100, 1)):
        seconds = []
        for size in (count, 10 * count):
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder), kind(size))
                os.environ["ME_CACHE_DIR"] = str(Path(folder, ".cache"))
                seconds.append(run_once([ME, "optimize"], Path(folder), (status,)).seconds)
            print(f"  {f'{size:,} {kind.__name__}, with nothing cached':<48} {seconds[-1]:8.3f} s")
        verdict(f"time for ten times the {kind.__name__}", seconds[1] / seconds[0], at_most=12)


if __name__ == "__main__":
    main()
