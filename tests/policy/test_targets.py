from dataclasses import replace

import numpy as np
import pytest

from tests.scenes import box, guard
from wallgrasp.perception import masks
from wallgrasp.policy.targets import find_targets


@pytest.mark.parametrize(("mark", "doubted"), [(0.97, False), (0.7, True)])
def test_a_target_that_the_network_is_unsure_of_is_doubted(mark, doubted):
    scene = guard(box()).scene
    (found,) = find_targets(
        replace(scene, target=None), np.float32(mark) * scene.target.mask
    ).guards
    assert bool(found.target.doubt) == doubted


def test_a_mark_that_geometry_does_not_confirm_is_dismissed_with_the_reason():
    small, thick = box(0.1, 0.1, side_m=0.1), box(0.28, 0.28, height_m=0.1)
    scene = guard(small, thick).scene
    flat = masks.inside_any([small.outline_m, thick.outline_m]).astype(np.float32)
    finds = find_targets(replace(scene, target=None), flat)
    assert [found.target.centre_m for found in finds.guards] == [
        pytest.approx((0.1, 0.1), abs=0.01)
    ]
    assert "10.0 cm thick" in finds.dismissed[0]
