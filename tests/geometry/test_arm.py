from dataclasses import replace

import numpy as np
import pytest

from wallgrasp.geometry.arm import Arm, arm_objection, nominal_tool_to_flange
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.geometry.kinematics import Branch
from wallgrasp.geometry.motion import Motion, Move, Phase
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.tool import Tool

TOOL = Tool()
ARM = Arm("UR5e", nominal_tool_to_flange(TOOL), tool_pose((0.55, -0.2, 0), 0, 0))
"""Its base stands at (-0.55, 0.2) m."""
WRIST_UP, WRIST_DOWN = Branch(-1, -1, -1), Branch(-1, -1, 1)


def at(x_m, y_m, z_m):
    return tool_pose((x_m, y_m, z_m), 0, TOOL.tilt_rad)


def through(*poses):
    return tuple(Move(Phase.APPROACH, pose, 0.1, 50) for pose in poses)


START, LANDING = at(0.2, 0.2, 0.3), Motion(through(at(0.2, 0.2, 0)))


def objection(motion, branch=WRIST_UP, heights_m=None, turns=0):
    joints_rad = ARM.joints(START, branch) + 2 * np.pi * np.asarray(turns)
    return arm_objection(ARM, motion, TOOL, joints_rad, heights_m)


def test_the_tool_on_offer_with_wrist_one_above_it_but_not_below():
    assert objection(LANDING) is None
    assert "too near the table" in objection(LANDING, WRIST_DOWN)


def test_either_ending_can_be_out_of_reach():
    far = through(at(0.9, 0.2, 0.1))
    assert "out of reach" in objection(replace(LANDING, if_held=far))
    assert "out of reach" in objection(replace(LANDING, if_held=through(START), if_empty=far))


def test_a_line_over_the_base_is_refused_though_both_its_ends_are_fine():
    left, right = at(-0.3, 0.65, 0.3), at(-0.3, -0.25, 0.3)
    assert objection(Motion(through(left, START, right))) is None
    assert objection(Motion(through(left, right)))


def test_a_joint_that_starts_a_turn_wound_up_meets_its_limit():
    swing = Motion(through(at(0.0, 0.6, 0.3), START, at(0.0, -0.2, 0.3)))
    assert objection(swing) is None
    base_rad = ARM.joints(START, WRIST_UP)[0]
    assert "joint's limit" in objection(swing, turns=[-np.sign(base_rad), 0, 0, 0, 0, 0])


@pytest.mark.parametrize(("y_m", "refused"), [(0.2, True), (0.6, False)])
def test_the_arm_must_clear_what_stands_behind_the_tool(y_m, refused):
    heights_m = np.zeros(MAP_GRID.shape, np.float32)
    column, row = MAP_GRID.to_index((-0.2, y_m)).round().astype(int)
    heights_m[row, column] = 0.35
    assert ("an obstacle" in str(objection(LANDING, heights_m=heights_m))) is refused


def test_an_unknown_model_is_named_with_the_known_ones():
    with pytest.raises(ValueError, match=r"'UR7'.*UR5e"):
        replace(ARM, model="UR7")
