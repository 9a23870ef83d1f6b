"""Where a careful hand puts the tool for each pose of a calibration."""

import math

import numpy as np

from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.poses import shifted, tool_pose
from wallgrasp.geometry.site import Site
from wallgrasp.perception.calibration.sheets import BOARD_CORNERS_M
from wallgrasp.perception.calibration.touches import WORKSPACE_CORNERS_M, touched_m
from wallgrasp.wire.calibration import BOARD_SPOTS, TABLE_SPOTS, TIP_SPOTS, Spot

TREMOR_M = 0.0002
"""The standard deviation of a touch along each axis. It is assumed, not measured."""
SWINGS_AND_TILTS_DEG = (0, 20), (-45, 5), (45, 5), (-35, 45), (35, 45)
"""For the fingertip's touches, from the usual direction and the shovel's tilt."""
USUAL_RAD = math.radians(30)


def guided_pose(
    spot: Spot,
    site: Site,
    board_to_workspace: Transform,
    rng: np.random.Generator,
    tremor_m: float,
) -> Transform:
    assert site.stations, "a simulated cell has a park"
    if spot is Spot.PARK:
        return site.stations.park
    corners_m = BOARD_CORNERS_M @ board_to_workspace[:2, :2].T + board_to_workspace[:2, 3]
    places_m = {
        **dict.fromkeys(TIP_SPOTS, WORKSPACE_CORNERS_M[0]),
        **dict(zip(TABLE_SPOTS, WORKSPACE_CORNERS_M, strict=True)),
        **dict(zip(BOARD_SPOTS, corners_m, strict=True)),
    }
    if spot is Spot.DROP_OFF:
        pose = site.stations.drop_off
    else:
        turns_deg = dict(zip(TIP_SPOTS, SWINGS_AND_TILTS_DEG, strict=True))
        swing_rad, tilt_rad = np.radians(turns_deg.get(spot, SWINGS_AND_TILTS_DEG[0]))
        tilt_rad = min(site.tool.tilt_rad + tilt_rad, math.radians(85))
        pose = tool_pose((*places_m[spot], 0.0), USUAL_RAD + swing_rad, tilt_rad)
    error_m = rng.normal(0, tremor_m, 3)
    error_m[2] = abs(error_m[2])  # The table is in the way of any other.
    return shifted(pose, pose[:3, 3] - touched_m([pose], site.tool)[0] + error_m)
