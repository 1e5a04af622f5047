import numpy as np
import pytest

from magicengine.geometry.vectors import stable_order


@pytest.mark.parametrize("shift", [0, 49, 50, 51, 59])
def test_equal_keys_keep_their_order_however_large_they_are(shift):
    keys = np.random.default_rng(0).integers(0, 8, 1000) << shift
    assert stable_order(keys).tolist() == sorted(range(1000), key=keys.__getitem__)
    assert not len(stable_order(keys[:0]))
