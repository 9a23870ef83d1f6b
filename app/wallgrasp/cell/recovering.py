"""The Plan that brings the tool back to park after a stop or a fault."""

from wallgrasp.cell.errors import UnsafeError
from wallgrasp.cell.proposals import Plan
from wallgrasp.cell.rig import Rig
from wallgrasp.devices.protocols import HELD_WIDTH_M, RobotState
from wallgrasp.geometry.motion import Grip, Phase
from wallgrasp.geometry.poses import coincide
from wallgrasp.geometry.recovery import WayOut, recovery
from wallgrasp.geometry.tool import Tool

AT_PARK = "The tool is at park. Open the fingers, and activate the gripper if it needs it."
WILL_FALL = " Whatever they hold would fall: take it out first."
EMPTY = "Go slowly back to park along the path already checked, and open the fingers."
OPEN_FIRST = "Open the fingers, and go slowly back to park along the path already checked."
HOLDING = "Set the held object down, and go slowly back to park along the path already checked."
UNSEEN = "The camera is not consulted: see for yourself that the way is clear."


def may_hold(state: RobotState, tool: Tool) -> bool:
    return HELD_WIDTH_M < state.opening_m < tool.opening_m - HELD_WIDTH_M


def plan_recovery(rig: Rig, way_out: WayOut | None) -> Plan:
    """Raises `UnsafeError` if the tool is neither at park nor where the last Motion left it."""
    site = rig.site
    if site.stations is None:
        raise UnsafeError("No park pose has been taught. Calibrate the cell first.")
    state = rig.require_robot().state()
    pose, between_stops = state.tool_to_workspace, may_hold(state, site.tool)
    if coincide(pose, site.stations.park):
        return Plan(recovery((), pose, site.pace), AT_PARK + WILL_FALL * between_stops)
    if way_out is None or not way_out.covers(pose):
        raise UnsafeError(
            "The tool is not on a path that the guard has checked, so no way back is known to be "
            "clear. Guide it to park by hand."
        )
    steps = way_out.if_holding if between_stops else way_out.if_empty
    sets_down = any(step.phase is Phase.SET_DOWN for step in steps)
    opens_first = bool(steps) and isinstance(steps[0], Grip)
    reason = HOLDING if between_stops and sets_down else OPEN_FIRST if opens_first else EMPTY
    return Plan(recovery(steps, pose, site.pace), f"{reason} {UNSEEN}")
