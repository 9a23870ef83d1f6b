"""What is checked and worked out on this side before the controller is given a Motion."""

import numpy as np

from wallgrasp.devices.faults import RobotError
from wallgrasp.drivers.ur.frames import from_ur, tcp_pose, tcp_to_flange, to_ur
from wallgrasp.drivers.ur.messages import Engage, Reading, Six
from wallgrasp.geometry.arm import Arm, arm_objection
from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.kinematics import Angles, branch_of, link_frames
from wallgrasp.geometry.motion import Activate, Grip, Motion, Travel
from wallgrasp.geometry.poses import coincide
from wallgrasp.geometry.route import routes
from wallgrasp.geometry.site import Site

CHECK_SPACING_M = 0.10
"""The controller judges one pose at a time, at about 25 ms each."""
CB3_LEAST_FORCE_N = 15.0
"""A CB3 estimates the force from its motor currents, to 10 N at best."""
NOMINAL_ERROR_M = 0.008
"""How far the nominal kinematics may be from the controller's calibrated ones."""
CEILING_SHARE = 1.5
"""Of the move limit: closing fingers lever on the wall, and must be allowed more than a move."""


def engagement(motion: Motion, arm: Arm, site: Site, joints_rad: Angles) -> Engage:
    """Raises `RobotError` for a Motion that this arm should not try from these joints."""
    steps = (*motion.steps, *motion.if_held, *motion.if_empty)
    least_n = min((step.force_limit_n for step in steps if isinstance(step, Travel)), default=100)
    if arm.is_cb3 and least_n < CB3_LEAST_FORCE_N:
        raise RobotError(
            f"A CB3 arm cannot feel {least_n:g} N. Set every force limit under [pace] to at "
            f"least {CB3_LEAST_FORCE_N:g}."
        )
    poses = _checked_poses(motion, arm, site, joints_rad) if motion.travels else []
    closes = any(isinstance(step, Grip) and step.close for step in steps)
    return Engage(
        tcp=to_ur(tcp_to_flange(arm)),
        payload_kg=arm.payload_kg,
        payload_centre_m=arm.payload_centre_m,
        poses=poses,
        has_local_mode=not arm.is_cb3,
        needs_gripper=closes and not any(isinstance(step, Activate) for step in steps),
        from_park=motion.start is None,
        ceiling_n=CEILING_SHARE * site.pace.move_limit_n,
    )


def _checked_poses(
    motion: Motion, arm: Arm, site: Site, joints_rad: Angles
) -> list[tuple[str, Six]]:
    park_rad = arm.park_joints_rad
    if park_rad is not None and branch_of(arm.links, joints_rad) != branch_of(arm.links, park_rad):
        raise RobotError(
            "The arm's shoulder, elbow or wrist is flipped from how park was taught. "
            "Guide it back by hand."
        )
    if objection := arm_objection(arm, motion, site.tool, joints_rad):
        raise RobotError(f"Nothing moved: {objection}.")

    start = arm.tool_to_workspace(link_frames(arm.links, joints_rad)[-1])
    poses = {
        tuple(pose.round(4).flat): (str(phase), tcp_pose(arm, pose))
        for route in routes(motion, start, site.tool, CHECK_SPACING_M)
        for phase, pose in route
    }
    return list(poses.values())


def flange_to_base(reading: Reading, arm: Arm, tcps: list[Transform]) -> Transform:
    """The flange's exact pose, given the TCPs that the controller may have active.

    RTDE gives the pose of the active TCP without saying which that is, and in local mode it is the
    pendant's. The joints, through the nominal kinematics, are near enough to tell them apart.
    """
    nominal = link_frames(arm.links, np.array(reading.joints_rad))[-1]
    for tcp in tcps:
        flange = from_ur(reading.tcp_pose) @ np.linalg.inv(tcp)
        if coincide(flange, nominal, NOMINAL_ERROR_M):
            return flange
    raise RobotError(
        f"The arm's pose does not fit a {arm.model} with a known TCP. Check arm.model, and set "
        "the pendant's TCP to all zeros."
    )
