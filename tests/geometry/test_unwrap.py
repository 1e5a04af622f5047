import numpy as np
import pytest
import shapely

from magicengine.geometry.unwrap import unwrapped
from magicengine.geometry.winding import crosses
from support.solids import box, grid, ring


def spiral_ramp():
    angle, reach = np.meshgrid(np.linspace(0, 6 * np.pi, 50), [1.0, 2.0])
    return grid(np.stack([reach * np.cos(angle), angle / 10, reach * np.sin(angle)], -1))


@pytest.mark.parametrize(
    "shape", [box(), box()[:1], ring(), spiral_ramp(), np.random.default_rng(0).random((99, 3, 3))]
)
def test_triangles_lie_apart_in_the_square_unmirrored_and_at_one_scale(shape):
    uvs = unwrapped(shape)
    flat = shapely.polygons(uvs)
    assert 0 <= uvs.min() <= uvs.max() <= 1
    assert shapely.union_all(flat).area == pytest.approx(shapely.area(flat).sum(), rel=1e-9)
    assert shapely.area(flat).sum() > 0.15
    assert not shapely.is_ccw(shapely.linearrings(uvs)).any()  # V runs down.
    scales = shapely.area(flat) / np.linalg.norm(crosses(shape), axis=1)
    assert scales.min() / scales.max() > 0.57
