import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.scenes import block
from wallgrasp.perception.calibration import coverage
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.sighting import sight_board, snapped
from wallgrasp.sim.fittings import Fittings
from wallgrasp.sim.optics import looking_at

FITTINGS = Fittings.drawn(np.random.default_rng(0))


def error_of(sighting, fittings):
    """In metres and degrees."""
    found, true = (
        fittings.board_to_workspace @ sighting.camera_to_board,
        fittings.camera_to_workspace,
    )
    turn = Rotation.from_matrix(found[:3, :3].T @ true[:3, :3])
    return math.dist(found[:3, 3], true[:3, 3]), math.degrees(turn.magnitude())


@pytest.mark.parametrize("seed", range(6))
def test_the_board_gives_the_cameras_pose(look, seed):
    fittings = Fittings.drawn(np.random.default_rng(seed))
    (frame,) = look(fittings)
    sighting = sight_board([frame.color], frame.camera.intrinsics)
    off_m, off_deg = error_of(sighting, fittings)
    assert off_m < min(0.0007, 4 * sighting.doubt_m)
    assert off_deg < 0.06


def test_a_lens_that_distorts_is_allowed_for(look):
    (frame,) = look(FITTINGS)
    lens, k1 = frame.camera.intrinsics, -0.2
    u, v = np.meshgrid(np.arange(lens.width) - lens.cx, np.arange(lens.height) - lens.cy)
    squared, gain = (u**2 + v**2) / lens.fx**2, 1.0
    for _ in range(20):  # Solves the radial model for the ray that each pixel receives.
        gain = 1 / (1 + k1 * squared * gain**2)
    sources = np.float32([u * gain + lens.cx, v * gain + lens.cy])
    bent = cv2.remap(frame.color, *sources, cv2.INTER_CUBIC)
    told = lens.model_copy(update={"distortion": (k1, 0, 0, 0)})
    assert error_of(sight_board([bent], told), FITTINGS)[0] < 0.001
    assert error_of(sight_board([bent], lens), FITTINGS)[0] > 0.002


def test_a_missing_or_covered_board_is_refused(look):
    for (frame,) in look(FITTINGS.without_board()), look(FITTINGS, block(0.2, 0.2, (0.15,) * 3)):
        with pytest.raises(PoorDataError, match="of the board's 24 inner corners"):
            sight_board([frame.color], frame.camera.intrinsics)


def test_a_buckled_board_is_refused(look):
    (frame,) = look(FITTINGS)
    u, v = np.meshgrid(np.arange(640, dtype=np.float32), np.arange(480, dtype=np.float32))
    buckled = cv2.remap(frame.color, u, v + 1.5 * np.sin(u / 20), cv2.INTER_CUBIC)
    with pytest.raises(PoorDataError, match="Tape it flat"):
        sight_board([buckled], frame.camera.intrinsics)


def test_a_click_beside_a_crossing_snaps_to_it_and_any_other_stays(look):
    (frame,) = look(FITTINGS)
    crossing = np.linalg.inv(frame.camera_to_workspace) @ FITTINGS.board_to_workspace
    u, v, depth = frame.camera.intrinsics.matrix @ (crossing @ (0.018, 0.018, 0, 1))[:3]
    pixel = np.array([u, v]) / depth
    assert snapped(pixel + 6, frame.color) == pytest.approx(pixel, abs=0.3)
    assert snapped(np.array([20.0, 30.0]), frame.color).tolist() == [20, 30]


def test_a_camera_aimed_past_the_workspace_is_refused(look):
    (aimed,) = look(FITTINGS)
    assert coverage.workspace_share(coverage.seen(aimed)) > 0.98
    # From 0.75 m its picture reaches 36 cm each way along y, and so ends halfway across.
    (astray,) = look(
        replace(FITTINGS, camera_to_workspace=looking_at((0.2, 0.56, 0), 0.75, math.pi / 2, 0))
    )
    with pytest.raises(PoorDataError, match=r"measures (49|5[01])% of the workspace"):
        coverage.workspace_share(coverage.seen(astray))
