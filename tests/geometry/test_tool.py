import math

import numpy as np
import pytest

from wallgrasp.geometry.motion import closing_stages
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.tool import Tool

TOOL = Tool()
SHOVELLING = tool_pose((0, 0, 0), 0, TOOL.tilt_rad)[:3, :3]


def test_the_default_tool_has_the_measurements_of_a_2f85_at_30_degrees():
    upper_tip_m = SHOVELLING @ (0, 0, TOOL.opening_m)
    closed_tip_m = SHOVELLING @ TOOL.tip_offset_m(0)
    assert TOOL.table_clearance_m == pytest.approx(0.010, abs=0.0005)
    assert upper_tip_m == pytest.approx((0.043, 0, 0.074), abs=0.001)
    assert closed_tip_m == pytest.approx((0.033, 0, 0.030), abs=0.001)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tilt_rad": math.radians(25)}, "clears the table by 3.1 mm"),
        ({"finger_length_m": 0.04}, "clears the table"),
        ({"opening_m": 85}, "opening_m is 85"),
        ({"tilt_rad": 30}, "the tilt is"),
        ({"finger_width_m": math.nan}, "finger_width_m is nan"),
    ],
)
def test_an_unusable_tool_is_refused_with_the_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        Tool(**change)


@pytest.mark.parametrize("angle_deg", [0, 45, 200])
def test_closing_never_takes_the_tip_past_the_action_point(angle_deg):
    angle_rad = math.radians(angle_deg)
    pose, forward = (
        tool_pose((0, 0, 0), angle_rad, TOOL.tilt_rad),
        (math.cos(angle_rad), math.sin(angle_rad), 0),
    )
    retreat_m = np.zeros(3)
    for step_m, opening_m in closing_stages(TOOL, pose):
        retreat_m += step_m
        tip_m = retreat_m + pose[:3, :3] @ TOOL.tip_offset_m(opening_m)
        assert tip_m @ forward == pytest.approx(0, abs=1e-9)
    assert tip_m[2] == pytest.approx(0.030, abs=0.001)
