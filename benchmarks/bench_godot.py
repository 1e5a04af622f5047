"""Godot scenes: ten times the nodes, and a billion placements of one scene."""

import gc
import statistics
import tempfile
import time
from pathlib import Path

from timing import ME, race, verdict

from magicengine.assets.library import Library
from magicengine.project.source import DiskSource

PROP = """[gd_scene format=3]
[sub_resource type="BoxMesh" id="box"]
[node name="Prop" type="Node3D"]
[node name="Body" type="MeshInstance3D" parent="."]
mesh = SubResource("box")
"""
SIZES = (5_000, 50_000)
ROUNDS = 5


def scene(placed: str, count: int, overrides: bool = False) -> str:
    lines = ["[gd_scene format=3]", f'[ext_resource type="PackedScene" path="res://{placed}" id="1"]']
    lines.append('[node name="Root" type="Node3D"]')
    for number in range(count):
        lines.append(f'[node name="N{number}" parent="." instance=ExtResource("1")]')
        lines.append(f"transform = Transform3D(1, 0, 0, 0, 1, 0, 0, 0, 1, {number}, 0, 0)")
        if overrides and number % 10 == 0:
            lines += [f'[node name="Body" parent="N{number}"]', "cast_shadow = 0"]
    return "\n".join(lines)


def reading_seconds(path: Path, count: int) -> float:
    """Processor time without start-up, which would flatter the ratio."""
    gc.set_threshold(2_000_000, 50, 50)  # As `me` does.
    gc.collect()
    start = time.process_time()
    assert Library(DiskSource(path.parent)).measure(path).tri == 12 * count
    return time.process_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        files = {"project.godot": "config_version=5", "s0.tscn": PROP}
        files |= {f"s{level + 1}.tscn": scene(f"s{level}.tscn", 10) for level in range(9)}
        files |= {f"{count}.tscn": scene("s0.tscn", count, overrides=True) for count in SIZES}
        for name, text in files.items():
            (root / name).write_text(text)
        names = {f"{count:,} instances": f"{count}.tscn" for count in SIZES} | {"a billion, nested": "s9.tscn"}
        small, large, _ = race({what: [ME, "inspect", name] for what, name in names.items()}, root, ROUNDS).values()
        rounds = [[reading_seconds(root / f"{count}.tscn", count) for count in SIZES] for _ in range(ROUNDS)]
    verdict("ten times the nodes, times as long", large / small, at_most=12)
    verdict("the same, reading alone", statistics.median(many / few for few, many in rounds), at_most=12)


if __name__ == "__main__":
    main()
