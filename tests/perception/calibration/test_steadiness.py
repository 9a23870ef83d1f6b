import math
from dataclasses import replace

import numpy as np
import pytest

from tests.scenes import WALL, block, box
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.steadiness import disturbance, note_landmarks
from wallgrasp.sim.fittings import Fittings

FITTINGS = Fittings.usual()
COVERS = [
    block(*place[:2, 3], (0.12, 0.12, 0.01)) for place in FITTINGS.markers_to_workspace.values()
]


@pytest.fixture(scope="module")
def judge(look):
    frames = look(FITTINGS, count=3)
    landmarks = note_landmarks(frames)

    def judge(fittings, *things, count=1):
        later = look(fittings, *things, count=count, believed=frames[0].camera)
        return {disturbance(frame, landmarks) for frame in later}

    return judge


def with_markers(*places_m):
    places = (tool_pose((*place_m, 0), 0, 0) for place_m in places_m)
    markers = dict(zip(FITTINGS.markers_to_workspace, places, strict=False))
    return replace(FITTINGS, markers_to_workspace=markers)


def test_noise_a_large_thin_object_and_one_covered_marker_raise_no_alarm(judge):
    things = box(0.16, 0.2, side_m=0.28, height_m=0.01), WALL, COVERS[0]
    assert judge(FITTINGS, *things, count=12) == {None}


@pytest.mark.parametrize("slide_m", [(0.01, 0, 0), (0, -0.01, 0), (-0.007, -0.007, 0)])
def test_a_slide_of_10_mm_is_caught_and_measured(judge, slide_m):
    (reason,) = judge(FITTINGS.bumped(slide_m), box(), WALL)
    assert "the marker appears 10 mm from its place" in reason


@pytest.mark.parametrize("pan_deg", [-2, 2])
def test_a_pan_of_2_degrees_is_caught_by_either_marker_alone(judge, pan_deg):
    for cover in COVERS:
        (reason,) = judge(FITTINGS.bumped((0, 0, 0), math.radians(pan_deg)), cover)
        assert "marker appears" in reason


def test_a_move_straight_at_the_only_marker_in_sight_is_caught_by_the_table(judge):
    towards_m = (FITTINGS.markers_to_workspace[49] - FITTINGS.camera_to_workspace)[:3, 3]
    (reason,) = judge(FITTINGS.bumped(0.012 * towards_m / np.linalg.norm(towards_m)), COVERS[0])
    assert "the table appears" in reason


def test_with_neither_marker_in_its_place_nothing_is_trusted(judge):
    for (reason,) in judge(FITTINGS, *COVERS), judge(FITTINGS.bumped((0.15, 0, 0))):
        assert "sees neither marker" in reason


@pytest.mark.parametrize(
    ("places_m", "reason"),
    [
        ([(0.34, -0.1)], "sees 1 of the 2 markers"),
        ([(0.34, -0.1), (0.1, 0.3)], "in the workspace"),
        ([(0.34, -0.1), (0.2, -0.1)], "under 30 cm apart"),
    ],
)
def test_badly_placed_markers_are_refused(look, places_m, reason):
    with pytest.raises(PoorDataError, match=reason):
        note_landmarks(look(with_markers(*places_m)))


def test_depth_that_disagrees_with_the_touches_is_refused(look):
    (frame,) = look(FITTINGS)
    with pytest.raises(PoorDataError, match="recalibrate the camera's depth"):
        note_landmarks([replace(frame, depth=frame.depth * 1.02)])
