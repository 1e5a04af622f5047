"""`me fit` beside gltfpack and glTF-Transform, on a kit held to a third of its triangles and a quarter of its `tex`.

A peer takes one setting for all images, and one for all meshes. Each is found by bisection against `me check`.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench_inspect import Json
from fitting.judge import Judge, judging, picture_error
from fitting.kit import write_kit
from timing import ME, npm_peer, run_once, verdict

PACKAGES = {
    **{f"@gltf-transform/{name}": "4.5.1" for name in ("core", "extensions", "functions")},
    **{"gltfpack": "1.3.0", "meshoptimizer": "1.3.0", "sharp": "0.35.6"},
}
SHARES = {"tri": 3, "tex": 4}
STEPS = 8
# A search stops at this share of a limit. The wider margin lets it stop at once on halving every image.
NEAR_ENOUGH = {"tri": 0.99, "tex": 0.95}
# From a dial, on which 0 is lightest and 1 heaviest, to a setting.
Knob = Callable[[float], Json]
IMAGE_KNOBS: dict[str, Knob] = {"scale": lambda x: {"scale": x}, "limit": lambda x: {"limit": round(2 ** (6 + 6 * x))}}
MESH_KNOBS: dict[str, Knob] = {"ratio": lambda x: {"ratio": 2 * x / 3}, "error": lambda x: {"error": 10 ** (-4 * x)}}
MODES = [
    *(("glTF-Transform", knob, "") for knob in MESH_KNOBS),
    *(("gltfpack", "error", flags) for flags in ("-sp -sv", "-sp -sv -slb")),
    ("gltfpack", "ratio", "-sp -sv -sa"),
]


def models_in(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.suffix in (".glb", ".gltf"))


def totals(folder: Path, contract: Path) -> dict[str, int]:
    command = [ME, "check", *models_in(folder), "--contract", contract, "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE).stdout)
    if faults := [
        d["message"] for d in report["diagnostics"] if d["severity"] == "error" and d["code"] != "contract/over"
    ]:
        sys.exit(f"{folder}: {faults[0]}")
    return next(result["total"] for result in report["results"] if result["kind"] == "contract")


class Project:
    """A kit in `folder/kit`, with its contract. Each tool's output goes beside it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.kit, self.contract = folder, folder / "kit", folder / "contract.yaml"
        self.contract.write_text("kind: contract\ntotal: {tri: 1000M}\n")
        self.whole = totals(self.kit, self.contract)
        self.limits = {resource: self.whole[resource] // share for resource, share in SHARES.items()}
        self.contract.write_text(json.dumps({"kind": "contract", "total": self.limits}))

    def fit(self, name: str) -> float:
        """Seconds, with the cache as earlier fits of this project left it."""
        os.environ["ME_CACHE_DIR"] = str(self.folder / "cache")
        options = "--contract", self.contract, "--max-error", "25%", "-o", self.folder / name
        seconds = run_once([ME, "fit", *models_in(self.kit), *options], self.kit).seconds
        use = totals(self.folder / name, self.contract)
        if any(use[resource] > limit for resource, limit in self.limits.items()):
            sys.exit(f"me fit wrote {use}, which is over {self.limits}.")
        return seconds

    def errors(self, judge: Judge, output: Path) -> dict[str, float]:
        changed = {path.with_suffix(""): output / path for path in models_in(output)}
        pairs = {path: judge.pair(self.kit / path, changed[path.with_suffix("")]) for path in models_in(self.kit)}
        return {path.as_posix(): 100 * picture_error(*pair) for path, pair in pairs.items()}


@dataclass(frozen=True)
class Found:
    output: Path
    setting: Json
    seconds: float
    last_run_seconds: float


class Peers:
    def __init__(self, project: Project, node: subprocess.Popen[str]) -> None:
        self.project, self.node = project, node

    def run(self, tool: str, source: Path, output: Path, setting: Json) -> float:
        """Seconds. The side files are put in place first, as gltfpack only refers to them."""
        assert self.node.stdin and self.node.stdout
        shutil.copytree(source, output, ignore=shutil.ignore_patterns("*.glb", "*.gltf", "*.bin"))
        files = [(str(source / path), str(output / path)) for path in models_in(source)]
        start = time.perf_counter()
        print(json.dumps({"tool": tool, "files": files, "setting": setting}), file=self.node.stdin, flush=True)
        if self.node.stdout.readline() != "done\n":
            sys.exit(f"{tool} failed with {setting}.")
        return time.perf_counter() - start

    def search(self, tool: str, source: Path, resource: str, knob: Knob, flags: str = "") -> Found | None:
        """The heaviest setting within the limit."""
        trials = Path(tempfile.mkdtemp(prefix=f"{tool}-", dir=self.project.folder))
        low, high, best, start = 0.0, 1.0, None, time.perf_counter()
        for step in range(STEPS):
            dial, output = (low + high) / 2, trials / str(step)
            seconds = self.run(tool, source, output, knob(dial) | {"flags": flags})
            use, limit = totals(output, self.project.contract)[resource], self.project.limits[resource]
            if use > limit:
                high = dial
                continue
            low, best = dial, (output, knob(dial), seconds)
            if use >= NEAR_ENOUGH[resource] * limit:
                break
        return best and Found(best[0], best[1], time.perf_counter() - start, best[2])


def show(name: str, errors: dict[str, float], seconds: float) -> None:
    worst = max(errors, key=errors.__getitem__)
    print(
        f"  {name:<44} {seconds:6.1f} s   mean {mean(errors):5.2f}%   worst {errors[worst]:5.2f}% ({worst})", flush=True
    )


def mean(errors: dict[str, float]) -> float:
    return statistics.fmean(errors.values())


def in_words(setting: Json) -> str:
    return " ".join(f"{key} {value:.3g}" for key, value in setting.items())


def race_peers(project: Project, judge: Judge) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
    """The errors of each mode that meets the limits, and the seconds of the two searches that gave it."""
    modules = [npm_peer(package, version) for package, version in PACKAGES.items()][-1]
    command = ["node", Path(__file__).resolve().with_name("fitting") / "peers.cjs", modules]
    errors, seconds = {}, {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:
        peers, resized = Peers(project, node), []
        for knob in IMAGE_KNOBS.values():
            if found := peers.search("resize", project.kit, "tex", knob):
                each = project.errors(judge, found.output)
                show(f"images alone, {in_words(found.setting)}", each, found.seconds)
                resized.append((mean(each), found))
        _, images = min(resized, key=lambda pair: pair[0])
        for tool, knob, flags in MODES:
            if not (found := peers.search(tool, images.output, "tri", MESH_KNOBS[knob], flags)):
                print(f"  {f'{tool}, by {knob} {flags}':<44} cannot meet the limit")
                continue
            name = f"{tool}, {in_words(found.setting)} {flags}".strip()
            errors[name], seconds[name] = project.errors(judge, found.output), images.seconds + found.seconds
            show(name, errors[name], seconds[name])
            print(f"    {images.last_run_seconds + found.last_run_seconds:.1f} s if its settings are known")
    return errors, seconds


def change_one(kit: Path) -> None:
    """Moves the first mesh's first vertex, in the GLB of median size."""
    files = sorted(kit.rglob("*.glb"), key=lambda path: path.stat().st_size)
    data = bytearray((file := files[len(files) // 2]).read_bytes())
    end = 20 + int.from_bytes(data[12:16], "little")
    document = json.loads(data[20:end])
    accessor = document["accessors"][document["meshes"][0]["primitives"][0]["attributes"]["POSITION"]]
    view = document["bufferViews"][accessor["bufferView"]]
    data[end + 8 + view.get("byteOffset", 0) + accessor.get("byteOffset", 0) + 1] ^= 1
    file.write_bytes(data)


def compare(project: Project) -> None:
    tri, tex = project.whole["tri"], project.whole["tex"]
    print(f"{len(models_in(project.kit))} models, with {tri:,} triangles and {tex / 2**20:.0f} MB of textures")
    cold = project.fit("fitted")
    with judging() as judge:
        errors, seconds = race_peers(project, judge)
        ours = project.errors(judge, project.folder / "fitted")
    show("me fit", ours, cold)
    best = min(errors.values(), key=mean)
    print("Our worst models, beside the peer with the least mean:")
    for name in sorted(ours, key=ours.__getitem__, reverse=True)[:5]:
        print(f"  {name:<44} {ours[name]:5.2f}% {best[name]:5.2f}%")
    verdict("mean error, over the least of any peer", mean(ours) / mean(best), at_most=0.5)
    least_worst = min(max(each.values()) for each in errors.values())
    verdict("worst error, over the least of any peer", max(ours.values()) / least_worst, at_most=0.5)
    if times := [each for name, each in seconds.items() if name.startswith("glTF-Transform")]:
        verdict("times as soon as glTF-Transform's quickest search", min(times) / cold, at_least=2)
    change_one(project.kit)
    warm = project.fit("refitted")
    verdict(f"times as soon after one file changes ({warm:.1f} s)", cold / warm, at_least=10)


def scale(folder: Path) -> None:
    """Lighter models, each copy from its own seed so that no job is shared."""
    seconds = []
    for copies in (1, 10):
        for seed in range(copies):
            write_kit(folder / f"{copies}/kit/{seed}", seed, detail=0.25)
        seconds.append(Project(folder / str(copies)).fit("fitted"))
    what = f"times as long for ten times the models and textures ({seconds[0]:.1f} s and {seconds[1]:.1f} s)"
    verdict(what, seconds[1] / seconds[0], at_most=12)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kit", type=Path, help="a folder of glTF and GLB models, in place of the generated kit")
    kit = parser.parse_args().kit
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        os.environ["ME_CACHE_DIR"] = str(folder / "checks")
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")  # An installed copy has its bytecode.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        if kit:
            shutil.copytree(kit, folder / "kit", copy_function=shutil.copyfile)
        else:
            write_kit(folder / "kit")
        compare(Project(folder))
        if not kit:
            scale(folder)


if __name__ == "__main__":
    main()
