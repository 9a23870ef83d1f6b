"""From what was measured to an Arm and its Stations, and how much of the workspace they reach."""

import math
from collections.abc import Mapping
from itertools import product

import numpy as np

from wallgrasp.geometry.arm import Arm, arm_objection
from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.grid import WORKSPACE_M, outside_by_m
from wallgrasp.geometry.poses import facing, tool_pose
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG, Action, shovel_and_grasp
from wallgrasp.geometry.site import Site, Stations
from wallgrasp.geometry.tool import Tool
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.touches import touched_m
from wallgrasp.wire.calibration import Payload, Spot, TaughtPose

LEAST_PARK_HEIGHT_M = 0.10
USUAL_TRAVEL_M = 0.20
LEAST_REACH = 0.5

_AXIS_M = WORKSPACE_M * np.array([0.1, 0.5, 0.9])


def placed_arm(
    model: str,
    tool_to_flange: Transform,
    workspace_to_base: Transform,
    park: TaughtPose,
    payload: Payload,
) -> Arm:
    park_rad = np.array(park.joints_rad)
    return Arm(
        model, tool_to_flange, workspace_to_base, park_rad, payload.mass_kg, payload.centre_m
    )


def taught_stations(poses: Mapping[Spot, TaughtPose], arm: Arm, tool: Tool) -> Stations:
    """However it was taught, the drop-off takes the shovel's tilt, at which objects are held."""
    park, drop_off = (
        arm.tool_to_workspace(np.array(poses[spot].flange_to_base))
        for spot in (Spot.PARK, Spot.DROP_OFF)
    )
    (place_m,) = touched_m([drop_off], tool)
    x_m, y_m, _ = facing(drop_off)
    return Stations(park, tool_pose(place_m, math.atan2(y_m, x_m), tool.tilt_rad))


def reach_share(arm: Arm, site: Site) -> float:
    """Of grasps spread over the workspace. Raises `PoorDataError` for stations that will not do."""
    assert site.stations
    assert arm.park_joints_rad is not None
    if (height_m := site.stations.park[2, 3]) < LEAST_PARK_HEIGHT_M:
        raise PoorDataError(
            f"Park is {100 * height_m:.0f} cm above the table, and the fingers need "
            f"{100 * LEAST_PARK_HEIGHT_M:.0f} cm. Teach it higher."
        )
    if outside_by_m(site.stations.drop_off[:2, 3]) < 0:
        raise PoorDataError(
            "The drop-off is in the workspace, where what is left would be picked again. "
            "Teach it outside."
        )
    motions = [
        shovel_and_grasp(Action(x_m, y_m, math.radians(angle_deg)), site, USUAL_TRAVEL_M)
        for x_m, y_m, angle_deg in product(_AXIS_M, _AXIS_M, DEFAULT_ANGLES_DEG)
    ]
    objections = [arm_objection(arm, motion, site.tool, arm.park_joints_rad) for motion in motions]
    if (share := objections.count(None) / len(motions)) < LEAST_REACH:
        raise PoorDataError(
            f"The arm reaches only {share:.0%} of the workspace: {next(filter(None, objections))}. "
            "Teach park with the elbow up and the wrist above the tool, or move the workspace or "
            "the drop-off."
        )
    return share
