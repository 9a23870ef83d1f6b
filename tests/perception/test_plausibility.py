import math

import numpy as np
import pytest

from tests.scenes import SITE, WALL, at, block, box, frame, slanting, with_pose
from wallgrasp.geometry.poses import shifted
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.heightmap import survey
from wallgrasp.wire.errors import InputError


@pytest.mark.parametrize("tilt_deg", [0, 3, 10])
def test_an_inverted_pose_is_named_though_it_also_looks_down_at_the_table(tilt_deg):
    pose = slanting(90, tilt_deg)
    with pytest.raises(InputError, match="is inverted"):
        survey(with_pose(frame(box(), WALL, camera=pose), np.linalg.inv(pose)), SITE)


def test_a_box_top_at_zero_does_not_pass_for_the_table():
    pose = slanting(90, 20)
    picture = frame(box(0.2, 0.2, 0.28), camera=pose)
    with pytest.raises(InputError, match=r"table is at z = -0\.030"):
        survey(with_pose(picture, shifted(pose, (0, 0, -0.03))), SITE)


@pytest.mark.parametrize(
    ("things", "rest"),
    [
        ((block(0.2, 0.3, (3, 0.1, 1.5)),), {"camera": slanting(90, 60)}),
        ((block(0.2, 0.65, (3, 0.8, 0.05)),), {}),
        ((), {"table_m": (0, 0, 0.4, 0.4)}),
    ],
    ids=["wall", "step", "floor"],
)
def test_another_large_plane_beside_the_table_is_no_mistake(things, rest):
    chart = survey(frame(*things, **rest), SITE)
    assert at(chart.height_m, 0.2, 0.1) == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize(("scale_m", "dtype"), [(0.001, "u2"), (0.00002, "u2"), (0.0001, "f4")])
def test_a_hole_marked_65535_is_unseen_and_not_empty(scale_m, dtype):
    picture = frame()
    depth = np.full(picture.depth.shape, round(0.75 / scale_m), dtype)
    depth[100:140, 140:180] = 65535
    camera = picture.camera.model_copy(update={"depth_scale_m": scale_m})
    chart = survey(Frame(depth, camera), SITE)
    assert at(chart.top_m, 0.2, 0.2) == math.inf
