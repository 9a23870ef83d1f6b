"""Touches are made up here with scipy's rotations, from a truth that the fits must find."""

import numpy as np
import pytest
from scipy.spatial.transform import RigidTransform, Rotation

from wallgrasp.geometry.tool import Tool
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.touches import fit_board, fit_fingertip, fit_table

TOOL = Tool()
CROSS_M = np.array([0.5, -0.2, 0.03])
TURNS_DEG = [(0, 140, 0), (-45, 125, 0), (45, 125, 0), (-35, 165, 0), (35, 165, 0)]
SQUARE_M = np.array([(0, 0, 0), (0.4, 0, 0), (0.4, 0.4, 0), (0, 0.4, 0)])
BOARD_M = np.array([(-126, -90, 0), (126, -90, 0), (126, 90, 0), (-126, 90, 0)]) / 1000


def rigid(shift_m, *euler_deg):
    return RigidTransform.from_components(shift_m, Rotation.from_euler("ZYX", euler_deg, True))


def flanges(tip_m, turns_deg=TURNS_DEG, errors_m=0.0):
    turns = Rotation.from_euler("ZYZ", turns_deg, degrees=True)
    return RigidTransform.from_components(
        CROSS_M - turns.apply(tip_m) + errors_m, turns
    ).as_matrix()


def nudged(points_m, index, by_m):
    points_m = np.array(points_m, float)
    points_m[index] += by_m
    return points_m


@pytest.mark.parametrize("side_deg", [0, 90, 180, -45, 20])
def test_the_fingertip_is_found_on_whichever_side_the_gripper_is_bolted(side_deg):
    side = Rotation.from_euler("z", side_deg, degrees=True)
    fit = fit_fingertip(flanges(side.apply([0.0435, 0, 0.171])), TOOL)
    along, _, up, origin_m = fit.transform[:3].T
    assert along == pytest.approx([0, 0, 1])
    assert up == pytest.approx(side.apply([-1, 0, 0]))
    # What touches is the tip's underside, a millimetre below the tool's origin.
    assert origin_m == pytest.approx(side.apply([0.0425, 0, 0.171]))


def test_a_shaky_hand_moves_the_fingertip_but_does_not_turn_the_tool():
    errors_m = np.random.default_rng(0).normal(0, 0.0003, (5, 3))
    fit = fit_fingertip(flanges([0.0435, 0, 0.171], errors_m=errors_m), TOOL)
    assert fit.transform[:3, 3] == pytest.approx([0.0425, 0, 0.171], abs=0.001)
    assert fit.transform[:3, 2] == pytest.approx([-1, 0, 0])
    assert 0.0001 < fit.misses_m.max() < 0.001


@pytest.mark.parametrize(
    ("poses", "reason"),
    [
        (flanges([0.0435, 0, 0.17], [(0, 140, 0)] * 5), "too alike"),
        (flanges([0.0435, 0, 0.17], [(a, 140, 0) for a in range(-80, 81, 40)]), "too alike"),
        (flanges([0.0435, 0, 0.17], errors_m=nudged(np.zeros((5, 3)), 0, 0.003)), "Touch 1 is"),
        (flanges([0, 0, 0.17]), "170 mm along the flange's axis and 0 mm off it"),
        (flanges([0.0435, 0, 0.30]), r"correct \[tool\]"),
    ],
)
def test_poor_touches_of_the_cross_are_refused_with_the_reason(poses, reason):
    with pytest.raises(PoorDataError, match=reason):
        fit_fingertip(poses, TOOL)


@pytest.mark.parametrize("euler_deg", [(0, 0, 0), (-20, 1, -2), (179, 0, 3), (90, -3, 0)])
def test_the_workspace_is_found_wherever_the_table_lies(euler_deg):
    truth = rigid((0.4, -0.3, -0.05), *euler_deg)
    assert fit_table(truth.apply(SQUARE_M)).transform == pytest.approx(truth.as_matrix(), abs=1e-9)


def test_a_roughly_marked_square_still_gives_the_tables_own_plane():
    truth = rigid((0.4, -0.3, 0.1), 30, 2, 1)
    fit = fit_table(truth.apply(nudged(SQUARE_M, 2, (0.02, -0.01, 0))))
    assert (truth.inv().as_matrix() @ fit.transform)[2] == pytest.approx([0, 0, 1, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("corners_m", "reason"),
    [
        (SQUARE_M[::-1], "clockwise"),
        (SQUARE_M * 0, "from the nearest 40 cm square"),
        (SQUARE_M * (1, 0, 0), "from the nearest 40 cm square"),
        (SQUARE_M * 0.75, "from the nearest 40 cm square"),
        (nudged(SQUARE_M, 1, (0, 0, 0.008)), "8.0 mm off the plane"),
        (rigid((0, 0, 0), 0, 12, 0).apply(SQUARE_M), "slopes 12°"),
    ],
)
def test_poor_touches_of_the_table_are_refused_with_the_reason(corners_m, reason):
    with pytest.raises(PoorDataError, match=reason):
        fit_table(corners_m)


def test_the_board_is_found_where_it_lies():
    truth = rigid((0.22, 0.17, 0.0005), 155, 0, 0)
    assert fit_board(truth.apply(BOARD_M)).transform == pytest.approx(truth.as_matrix(), abs=1e-9)


@pytest.mark.parametrize(
    ("corners_m", "reason"),
    [
        (BOARD_M[::-1], "clockwise"),
        (BOARD_M * 0.96, "96.0% of its true size"),
        (nudged(BOARD_M, 2, (0.005, 0, 0)), "Corner C is"),
        (np.roll(BOARD_M, 1, axis=0), "from where the others put it"),
        (BOARD_M + np.array([0, 0, 0.005]), "height of 5.0 mm"),
    ],
)
def test_poor_touches_of_the_board_are_refused_with_the_reason(corners_m, reason):
    with pytest.raises(PoorDataError, match=reason):
        fit_board(corners_m)
