import numpy as np
import pytest

from wallgrasp.geometry.kinematics import MODELS, Branch, branch_of, link_frames, solve


def test_a_ur5e_stretched_out_and_upright_has_its_flange_where_its_drawing_puts_it():
    stretched, upright = np.zeros(6), np.radians([0, -90, 0, -90, 0, 0])
    flanges = link_frames(MODELS["UR5e"], np.array([stretched, upright]))[:, -1, :3, 3]
    assert flanges[0] == pytest.approx([-0.8172, -0.2329, 0.0628])
    assert flanges[1] == pytest.approx([0, -0.2329, 1.0794])


@pytest.mark.parametrize("links", MODELS.values(), ids=MODELS)
def test_solving_a_flange_pose_on_its_branch_gives_back_the_joints(links):
    branches = set()
    for joints_rad in np.random.default_rng(0).uniform(-3.1, 3.1, (100, 6)):
        branches.add(branch := branch_of(links, joints_rad))
        assert solve(links, link_frames(links, joints_rad)[-1], branch) == pytest.approx(joints_rad)
    assert len(branches) == 8


@pytest.mark.parametrize("position_m", [(2, 0, 0), (0, 0, 0.5)])
def test_a_pose_too_far_or_straight_over_the_base_has_no_solution(position_m):
    flange = np.eye(4)
    flange[:3, 3] = position_m
    assert np.isnan(solve(MODELS["UR5e"], flange, Branch(1, 1, 1))).any()
