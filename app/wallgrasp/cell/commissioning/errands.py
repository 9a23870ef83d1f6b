"""The Plans of commissioning: activating the gripper, going to park, and the touch test."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

import numpy as np

from wallgrasp.cell.commissioning.placing import USUAL_TRAVEL_M
from wallgrasp.cell.errors import UnsafeError
from wallgrasp.cell.proposals import Plan
from wallgrasp.cell.recovering import may_hold, plan_recovery
from wallgrasp.cell.rig import Rig
from wallgrasp.geometry.arm import arm_objection
from wallgrasp.geometry.arrays import Transform, Vector
from wallgrasp.geometry.grid import CENTRE_M, MAP_GRID, WORKSPACE_M, outside_by_m
from wallgrasp.geometry.kinematics import Angles
from wallgrasp.geometry.motion import Activate, Motion, Move, Phase, Shift, Travel
from wallgrasp.geometry.poses import at_height, coincide, heading, tool_pose
from wallgrasp.geometry.recovery import SLOW_M_S, WAKE, WayOut
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG, STROKE_M, Action, shovel_and_grasp
from wallgrasp.geometry.site import Site
from wallgrasp.guard.guard import transit_objection
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.heightmap import survey
from wallgrasp.perception.scene import Scene
from wallgrasp.wire.errors import InputError

HOVER_M = 0.003
NEAR_STATION_M = 0.15
"""Teaching a station vouches for this much space around it."""


def plan_activation(rig: Rig, way_out: WayOut | None) -> Plan:
    """It needs no calibration, and so can take no look: the arm does not travel."""
    pose = rig.require_robot().state().tool_to_workspace
    if rig.site.stations and way_out and way_out.covers(pose):
        raise UnsafeError(
            "The last run left the tool where the fingers may have no room. Recover it first: "
            "that activates the gripper at park."
        )
    return Plan(
        Motion((Activate(Phase.RELEASE),), start=pose),
        "Activate the gripper if it needs it, and open it. The arm stays still, but the fingers "
        "may shut fully: see for yourself that nothing is between them or in front of them.",
    )


def plan_park(rig: Rig, way_out: WayOut | None, joints_rad: Angles) -> Plan:
    """Back along a path already checked if the tool is on one; or else up, across and down."""
    site, state = _slowed(rig.site), rig.require_robot().state()
    assert site.stations
    pose, park = state.tool_to_workspace, site.stations.park
    if coincide(pose, park) or (way_out and way_out.covers(pose)):
        return plan_recovery(rig, way_out)
    if may_hold(state, site.tool):
        raise UnsafeError(
            "The fingers may be holding something, which no check would cover. Take it out by "
            "hand, and open them with Activate gripper."
        )
    on_map = np.abs(pose[:2, 3] - WORKSPACE_M / 2).max() < MAP_GRID.cells * MAP_GRID.cell_m / 2
    nearest_m = min(math.dist(pose[:2, 3], at[:2, 3]) for at in (park, site.stations.drop_off))
    if not on_map and nearest_m > NEAR_STATION_M:
        raise UnsafeError(
            "The tool is beyond the height map and far from the taught poses, so no way is known "
            "to be clear. Guide it nearer to park by hand."
        )
    height_m = max(pose[2, 3], park[2, 3])
    steps = _flights(site, at_height(pose, height_m), at_height(park, height_m), park)
    motion = Motion((*steps, WAKE), start=pose)
    objection = partial(_objection, rig, motion, steps, joints_rad)
    if refusal := objection(rig.require_camera().capture()):
        raise UnsafeError(
            f"On the way to park {refusal}. The camera takes the tool itself for an obstacle: "
            "clear the way, or guide the tool out of the picture by hand."
        )
    return Plan(motion, "Rise straight up, then go slowly to park and open the fingers.", objection)


def plan_touch_test(rig: Rig, frame: Frame, point_m: Vector) -> Plan:
    """A grasp's own landing, slowly, ending just above the point for the operator to judge."""
    if not outside_by_m(point_m) <= 0:
        raise InputError("That point is outside the workspace. Click inside its outline.")
    site, refusals = _slowed(rig.site), []
    assert site.stations
    assert rig.arm
    assert rig.arm.park_joints_rad is not None
    park, pace = site.stations.park, site.pace
    for angle_rad in map(math.radians, DEFAULT_ANGLES_DEG):
        x_m, y_m = point_m + STROKE_M * heading(angle_rad)[:2]
        action = Action(x_m, y_m, angle_rad)
        grasp = shovel_and_grasp(action, site, max(USUAL_TRAVEL_M, park[2, 3])).steps
        landing = [
            step
            for step in takewhile(lambda step: step.phase is not Phase.SHOVEL, grasp)
            if isinstance(step, Travel)
        ]
        rise = Move(
            Phase.HOVER, Shift(np.array([0, 0, HOVER_M])), pace.touch_m_s, pace.move_limit_n
        )
        over_park, above = (step.destination(park) for step in landing[:2])
        out, back = (*landing, rise), _flights(site, above, over_park, park)
        there_and_back = Motion((*out, *back))
        objection = partial(_objection, rig, there_and_back, (*out, *back), rig.arm.park_joints_rad)
        if refusal := objection(frame):
            refusals.append(refusal)
            continue
        reason = (
            f"Go slowly to ({100 * point_m[0]:.1f}, {100 * point_m[1]:.1f}) cm, touch the table "
            f"with {pace.touch_limit_n:g} N, and stop {1000 * HOVER_M:g} mm above the point."
        )
        return Plan(Motion(out), reason, objection, way_back=back)
    raise UnsafeError(f"No touch test is safe there: {refusals[0]}. Click a point in the clear.")


def way_in_objection(site: Site, frame: Frame) -> str | None:
    """Why the tool could not fly from park over the workspace's middle to the drop-off."""
    assert site.stations
    park, drop_off = site.stations.park, site.stations.drop_off
    middle = tool_pose(CENTRE_M, 0, site.tool.tilt_rad)
    aloft = (at_height(pose, max(USUAL_TRAVEL_M, park[2, 3])) for pose in (park, middle, drop_off))
    return transit_objection(_scene(frame, site), park, _flights(site, *aloft))


def _objection(
    rig: Rig, motion: Motion, steps: Sequence[Travel], joints_rad: Angles, frame: Frame
) -> str | None:
    site, scene = rig.site, _scene(frame, rig.site)
    assert site.stations
    assert rig.arm
    start = site.stations.park if motion.start is None else motion.start
    return transit_objection(scene, start, steps) or arm_objection(
        rig.arm, motion, site.tool, joints_rad, scene.map.top_m
    )


def _scene(frame: Frame, site: Site) -> Scene:
    chart = survey(frame, site)
    return Scene(chart, site, None, chart.raised)


def _slowed(site: Site) -> Site:
    pace = replace(site.pace, travel_m_s=min(site.pace.travel_m_s, SLOW_M_S))
    return replace(site, pace=pace)


def _flights(site: Site, *poses: Transform) -> tuple[Move, ...]:
    pace = site.pace
    return tuple(Move(Phase.PARK, pose, pace.travel_m_s, pace.move_limit_n) for pose in poses)
