"""Dropping animation keys: what is left plays as the original did, within the tolerance."""

import numpy as np
import pytest

from magicengine.assets.gltf.editable import Gltf
from magicengine.assets.gltf.write import written
from magicengine.reduction.keys import TOLERANCES, drop_keys
from support.rigs import slerp, turn

TIMES = np.linspace(0, 4, 241)


def animated(*channels, times=TIMES):
    """Each channel is a path, its values and perhaps an interpolation. They all share one input."""
    gltf = Gltf.empty()
    shared = gltf.add_array(times)
    animation = {"channels": [], "samplers": []}
    for number, (path, values, *how) in enumerate(channels):
        values = np.asarray(values)
        output = gltf.add_array(values, normalized=values.dtype == np.int16)
        animation["samplers"].append({"input": shared, "output": output, "interpolation": how[0] if how else "LINEAR"})
        target = {"node": gltf.add("nodes", {"translation": [0, 1, 0]}), "path": path}
        animation["channels"].append({"sampler": number, "target": target})
    gltf.add("animations", animation)
    return gltf


def keys(gltf, number=0):
    animation = gltf.json["animations"][0]
    sampler = animation["samplers"][animation["channels"][number]["sampler"]]
    times = gltf.floats(sampler["input"]).ravel()
    return times, gltf.floats(sampler["output"]).reshape(len(times), -1)


def test_still_and_straight_channels_keep_their_ends_and_share_them():
    gltf = animated(("scale", np.ones((241, 3))), ("translation", np.outer(TIMES, (1, 2, 0))))
    size = len(written(gltf, "a.glb")["a.glb"])
    assert drop_keys(gltf, TOLERANCES[0]) == "482 to 4 keys"
    assert keys(gltf, 1)[1].tolist() == [[0, 0, 0], [4, 8, 0]]
    first, second = gltf.json["animations"][0]["samplers"]
    assert first["input"] == second["input"]
    assert len(written(gltf, "a.glb")["a.glb"]) < size / 4
    assert drop_keys(gltf, TOLERANCES[-1]) is None


@pytest.mark.parametrize("tolerance", TOLERANCES[1:])
@pytest.mark.parametrize("path", ["translation", "weights"])
def test_a_curve_stays_within_the_tolerance(path, tolerance):
    values = np.sin(np.outer(TIMES, (0.5, 1, 1.5))) * (TIMES[:, None] > 1)
    gltf = animated((path, values.ravel() if path == "weights" else values))
    assert drop_keys(gltf, tolerance)
    times, kept = keys(gltf)
    error = np.abs(np.stack([np.interp(TIMES, times, column) for column in kept.T], axis=1) - values).max()
    assert tolerance / 10 < error <= tolerance + 1e-5


@pytest.mark.parametrize("stored", [float, np.int16])
def test_a_full_spin_is_not_taken_for_standing_still(stored):
    turns = np.array([turn(90 * time, 0, 1, 0) for time in TIMES])
    gltf = animated(("rotation", turns if stored is float else np.rint(turns * 32767).astype(stored)))
    assert drop_keys(gltf, 1e-3)
    times, kept = keys(gltf)
    assert 3 <= len(times) <= 20
    for time, wanted in zip(TIMES, turns, strict=True):
        at = min(np.searchsorted(times, time, "right"), len(times) - 1)
        found = slerp(kept[at - 1], kept[at], (time - times[at - 1]) / (times[at] - times[at - 1]))
        assert abs(np.dot(found, wanted)) == pytest.approx(1, abs=1e-4)


def test_steps_come_on_time():
    gltf = animated(("scale", np.outer(1 + 1e-4 * np.floor(TIMES), (1, 1, 1)), "STEP"))
    drop_keys(gltf, TOLERANCES[-1])
    assert keys(gltf)[0].tolist() == [0, 1, 2, 3, 4]


def test_a_spline_is_judged_between_its_keys_too():
    cubic = np.stack([3 * TIMES**2, TIMES**3, 3 * TIMES**2], axis=1)
    ripple = np.tile([30.0, 0, 30], (241, 1))  # Level at every key.
    gltf = animated(*(("weights", each.ravel(), "CUBICSPLINE") for each in (cubic, ripple)))
    drop_keys(gltf, 1e-3)
    assert [len(keys(gltf, number)[0]) for number in (0, 1)] == [2, 241]


def test_what_an_extension_animates_is_left_alone():
    assert drop_keys(animated(("pointer", np.zeros(241))), 1e-3) is None


def test_still_channels_that_differ_only_by_noise_share_a_sampler():
    noise = np.random.default_rng(0).normal(0, 1e-6, (3, 241, 3))
    gltf = animated(("scale", 1 + noise[0]), ("scale", 2 + noise[1]), ("scale", 1 + noise[2]))
    drop_keys(gltf, 1e-3)
    assert [channel["sampler"] for channel in gltf.json["animations"][0]["channels"]] == [0, 1, 0]
    assert [keys(gltf, number)[1].mean() for number in range(3)] == pytest.approx([1, 2, 1], abs=1e-5)
    assert keys(gltf, 2)[0].tolist() == [0, 4]
