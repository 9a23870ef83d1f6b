import math

import numpy as np
import pytest

from tests.scenes import D400, WALL, block, box, frame, slanting
from wallgrasp.perception.levelling import fit_pose
from wallgrasp.sim.optics import looking_at
from wallgrasp.wire.errors import InputError

CLOSE = looking_at((0.2, 0.2, 0), 0.42, math.pi / 2, 0.1)
UPSIDE_DOWN = np.diag([-1, -1, 1, 1])
SCENES = {
    "overhead": ((box(), WALL), {"camera": slanting(90, 0)}),
    "slanting": ((box(), WALL), {"camera": slanting(90, 60)}),
    "a box fills most of the view": ((box(0.2, 0.2, 0.28, 0.015),), {"camera": CLOSE}),
    "a wall fills most of the view": (
        (block(0.2, 0.3, (3, 0.1, 1.5)),),
        {"camera": slanting(90, 60)},
    ),
    "the floor fills most of the view": (
        (box(),),
        {"camera": looking_at((0.2, 0.2, 0), 1.1, math.pi / 2, 0.2), "table_m": (0, 0, 0.4, 0.4)},
    ),
}


def fitted(picture, scale_m=0.001):
    return fit_pose(picture.depth, picture.camera.intrinsics, scale_m)


@pytest.mark.parametrize("scene", SCENES)
def test_a_camera_that_faces_along_y_at_the_centre_gets_its_true_pose(scene):
    things, rest = SCENES[scene]
    picture = frame(*things, noise=D400, **rest)
    np.testing.assert_allclose(fitted(picture), rest["camera"], atol=0.01)
    assert fitted(picture)[2, 3] == pytest.approx(rest["camera"][2, 3], abs=0.003)
    np.testing.assert_array_equal(fitted(picture), fitted(picture))


def test_x_is_to_the_right_in_the_picture_of_a_camera_hung_upside_down():
    pose = fitted(frame(box(), camera=slanting(90, 30) @ UPSIDE_DOWN))
    np.testing.assert_allclose(pose, slanting(270, 30) @ UPSIDE_DOWN, atol=0.002)


@pytest.mark.parametrize("scale_m", [0.0001, 0.004])
def test_a_scene_too_near_or_too_far_points_at_the_depth_scale(scale_m):
    with pytest.raises(InputError, match="depth_scale_m is probably wrong"):
        fitted(frame(box()), scale_m)


def test_a_heap_is_not_a_table():
    picture = frame()
    heights_mm = np.random.default_rng(0).integers(500, 750, (12, 16))
    picture.depth[:] = np.kron(heights_mm, np.ones((20, 20), int))
    with pytest.raises(InputError, match='"fit" cannot find the table'):
        fitted(picture)


def test_a_grazing_view_is_refused():
    with pytest.raises(InputError, match="70° from straight down"):
        fitted(frame(camera=slanting(90, 78)))
