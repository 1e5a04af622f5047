import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import support
from magicengine.compiler.jobs.lods import SimplifyMesh
from magicengine.compiler.jobs.runner import Jobs
from magicengine.compiler.jobs.textures import EncodeTexture, MeasureTexture
from magicengine.report.diagnostic import InputError
from support.job_inputs import ball, picture, waves
from support.toy_jobs import Toy

posix = pytest.mark.skipif(os.name != "posix", reason="it sends signals")


@pytest.fixture(autouse=True)
def empty_cache(private_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("ME_CACHE_DIR", str(tmp_path / "cache"))


def script(folder, text):
    """A user's script, with no `__main__` guard, in a process group as a terminal would give it."""
    start = "from magicengine.compiler.jobs.runner import Jobs\nfrom support.toy_jobs import Toy\n"
    (folder / "build.py").write_text(start + text)
    env = os.environ | {"PYTHONPATH": str(Path(support.__file__).parents[1])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "build.py"], cwd=folder, env=env, start_new_session=True, **pipes)


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout.strip()
    return not state or state.startswith("Z")


def test_results_are_in_order_and_equal_keys_run_once():
    with Jobs(workers=2, cache=False) as jobs:
        results = jobs.run([Toy(3), Toy(1, weight=9), Toy(3, subject="copy.png"), Toy(2)])
        assert [len(result["range"]) for result in results] == [3, 1, 3, 2]
        assert jobs.run([Toy(2)])[0] is results[3]
        assert (jobs.ran, jobs.reused) == (3, 0)
    assert os.getpid() not in {result["pid"].item() for result in results}
    assert not results[0]["range"].flags.writeable


def test_a_files_jobs_can_go_to_one_worker_together_and_each_has_its_own_outcome():
    work = [Toy(number, "fault" if number == 2 else "count", f"{number % 2}.png") for number in range(8)]
    with Jobs(workers=2, cache=False) as jobs:
        outcomes = jobs.outcomes(work, by_subject=True)
    assert outcomes.pop(2).predicate.endswith("it has no pixels")
    assert [len(each["range"]) for each in outcomes] == [0, 1, 3, 4, 5, 6, 7]
    assert len({(len(each["range"]) % 2, each["pid"].item()) for each in outcomes}) == 2


def test_no_process_starts_for_small_or_cached_work(monkeypatch):
    with Jobs() as jobs:
        jobs.run([Toy(5)])
    monkeypatch.delattr(subprocess, "Popen")
    with Jobs() as jobs:
        cached, small = jobs.run([Toy(5), Toy(6, weight=0.01)])
    assert (jobs.ran, jobs.reused) == (1, 1)
    assert cached["range"].tolist() == [0, 1, 2, 3, 4]
    assert small["pid"].item() == os.getpid()


def test_no_cache_neither_reads_nor_writes(tmp_path):
    with Jobs(cache=False) as jobs:
        jobs.run([Toy(1, weight=0)])
    assert not (tmp_path / "cache").exists()
    for cache in (True, False):
        with Jobs(cache=cache) as jobs:
            jobs.run([Toy(1, weight=0)])
        assert jobs.ran == 1


def test_the_cache_does_not_litter_a_plain_folder(tmp_path, monkeypatch):
    (tmp_path / "desktop").mkdir()
    monkeypatch.chdir(tmp_path / "desktop")
    monkeypatch.delenv("ME_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    with Jobs() as jobs:
        jobs.run([Toy(1, weight=0)])
    assert [path.parent for path in tmp_path.rglob("*.job")] == [tmp_path / "home/magicengine/jobs"]


def test_faults_and_crashes_name_their_files_and_spare_the_other_jobs():
    work = [Toy(1, "crash", "a.png"), Toy(2), Toy(3, "fault", "b.png"), Toy(3, "fault", "c.png")]
    with Jobs(workers=1) as jobs, pytest.raises(InputError) as caught:
        jobs.run(work)
    found = [(each.code, each.file) for each in caught.value.diagnostics]
    assert found == [("build/job-crashed", "a.png"), ("asset/malformed", "b.png"), ("asset/malformed", "c.png")]
    assert caught.value.diagnostics[1].message == "b.png is malformed: it has no pixels"
    with Jobs() as jobs:
        jobs.run([Toy(2)])
    assert jobs.reused == 1


def test_a_bug_of_ours_is_not_blamed_on_the_file():
    with Jobs() as jobs, pytest.raises(RuntimeError, match="ZeroDivisionError: a bug of ours"):
        jobs.run([Toy(1, "bug")])


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    process = script(tmp_path, "print('start')\nwith Jobs(2) as jobs:\n    print(len(jobs.run([Toy(1), Toy(2)])))")
    assert process.communicate(timeout=60) == ("start\n2\n", "")


def test_a_rebuild_imports_no_encoder(tmp_path):
    text = """
import sys
from magicengine.compiler.jobs import lods, textures
with Jobs() as jobs:
    jobs.run([Toy(1)])
slow = {"PIL", "astc_encoder", "etcpak", "magicengine.geometry.collapse", "distributed", "concurrent.futures"}
print(jobs.reused, *slow & set(sys.modules))
"""
    with Jobs() as jobs:
        jobs.run([Toy(1, weight=0)])
    assert script(tmp_path, text).communicate(timeout=60) == ("1\n", "")


@posix
@pytest.mark.parametrize("how", ["interrupted", "killed"])
def test_workers_end_with_their_parent(tmp_path, how):
    text = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with Jobs(1) as jobs:
        jobs.run([Toy(number, "hang", marker="pid") for number in range(3)])
except KeyboardInterrupt:
    print("interrupted")
"""
    process, marker = script(tmp_path, text), tmp_path / "pid"
    soon(lambda: marker.exists() and marker.read_text())
    worker = marker.read_text()
    assert not has_ended(worker)
    os.killpg(process.pid, signal.SIGINT if how == "interrupted" else signal.SIGKILL)
    assert process.communicate(timeout=30) == ("interrupted\n" if how == "interrupted" else "", "")
    soon(lambda: has_ended(worker))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with local_cluster(distributed, 1) as running:
        yield running


def local_cluster(distributed, workers):
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False}}
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=2, host="127.0.0.1", **quiet)


def refusal(address, job):
    with Jobs(scheduler=address) as jobs, pytest.raises(InputError) as caught:
        jobs.run([job])
    (found,) = caught.value.diagnostics
    return found.code, found.message


def test_bytes_are_the_same_wherever_jobs_run(cluster, monkeypatch):
    image = picture(waves(70, 45))
    work = [EncodeTexture(image, "color", format, 0, True) for format in ("astc-6x6", "etc2-rgba", "bc1", "bc7")]
    work += [MeasureTexture(image, "color"), SimplifyMesh(ball(6))]
    expected = [{name: array.tobytes() for name, array in job.run().items()} for job in work]
    monkeypatch.setattr("magicengine.compiler.jobs.runner._WORTH_A_PROCESS", 0)
    for options in ({"workers": 1}, {"workers": 2}, {"scheduler": cluster.scheduler_address}):
        with Jobs(cache=False, **options) as jobs:
            assert [{name: array.tobytes() for name, array in each.items()} for each in jobs.run(work)] == expected
        assert jobs.ran == len(work)


def test_a_fault_on_the_cluster_names_its_file(cluster):
    found = refusal(cluster.scheduler_address, Toy(1, "fault"))
    assert found == ("asset/malformed", "toy.png is malformed: it has no pixels")


def test_workers_with_other_libraries_are_refused(cluster, monkeypatch):
    from magicengine.compiler.jobs import cache_keys

    for recipe in ("texture", "atlas", "fit"):
        monkeypatch.setitem(cache_keys._versions(recipe), "etcpak", "0.0.1")
    code, message = refusal(cluster.scheduler_address, Toy(1))
    assert code == "build/cluster-differs"
    assert f"etcpak is {cache_keys.library_version('etcpak')} there and 0.0.1 here" in message


def test_a_worker_that_works_out_another_key_is_refused(cluster):
    assert refusal(cluster.scheduler_address, Toy(1, "differ"))[0] == "build/cluster-differs"


def test_a_job_that_kills_the_clusters_workers_is_blamed():
    distributed = pytest.importorskip("distributed")
    import dask.config

    with dask.config.set({"distributed.scheduler.allowed-failures": 0}), local_cluster(distributed, 1) as fragile:
        code, message = refusal(fragile.scheduler_address, Toy(1, "crash"))
    assert (code, message.split()[0]) == ("build/job-crashed", "toy.png")


def test_a_scheduler_with_no_workers_and_then_none_at_all(monkeypatch):
    monkeypatch.setattr("magicengine.compiler.jobs.cluster.PATIENCE_SECONDS", 1.5)
    with local_cluster(pytest.importorskip("distributed"), 0) as idle:
        address = idle.scheduler_address
        assert refusal(address, Toy(1)) == (
            "build/cluster-unavailable",
            f"the Dask scheduler at {address} has no workers",
        )
    code, message = refusal(address, Toy(1))
    assert code == "build/cluster-unavailable"
    assert f"{address} cannot be reached" in message


def test_a_cluster_needs_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert refusal("no-such-protocol://", Toy(1))[0] == "build/needs-extra"
