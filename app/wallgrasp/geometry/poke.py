"""The poke, defined once for the guard, the simulator and the arm."""

import math
from dataclasses import dataclass, field
from typing import Self

from wallgrasp.geometry.arrays import Transform, Vector
from wallgrasp.geometry.motion import Grip, Motion, Move, Phase, Push, Shift, Shut
from wallgrasp.geometry.poses import at_height, heading, shifted, tool_pose
from wallgrasp.geometry.sag import Action, flight, over_park
from wallgrasp.geometry.site import Site
from wallgrasp.geometry.tool import Tool

MAX_PUSH_M = 0.05
MAX_STROKE_M = 0.10
TIP_HEIGHT_M = 0.003
BACK_OFF_M = 0.01
"""Before the fingers rise, so that they do not drag the object's edge up with them."""


@dataclass(frozen=True)
class Poke(Action):
    """Where the middle of the shut fingertips ends its stroke. The upper finger's pad leads."""

    push_m: float = field(kw_only=True)
    """The part of the stroke that is left when the pad meets the object."""

    @classmethod
    def at(cls, touch_m: Vector, angle_rad: float, run_up_m: float, push_m: float) -> Self:
        """`touch_m` is where the fingertips' middle is as the pad meets the object."""
        x_m, y_m = (touch_m + push_m * heading(angle_rad)[:2]).tolist()
        return cls(x_m, y_m, angle_rad, run_up_m + push_m, push_m=push_m)

    @property
    def touch_m(self) -> Vector:
        return self.point_m - self.push_m * self.direction

    def pose(self, tool: Tool) -> Transform:
        upright = tool_pose((self.x_m, self.y_m, TIP_HEIGHT_M), self.angle_rad, math.pi / 2)
        return shifted(upright, -upright[:3, :3] @ tool.tip_offset_m(0.0))


def poking(poke: Poke, site: Site, travel_z_m: float) -> Motion:
    """Shut the fingers aloft, come down, push, back off and rise; then open them, and park."""
    pace, forward = site.pace, heading(poke.angle_rad)
    landing = shifted(poke.pose(site.tool), -poke.stroke_m * forward)
    steps = (
        flight(Phase.APPROACH, at_height(landing, travel_z_m), pace),
        Shut(Phase.APPROACH),
        Move(Phase.DESCEND, landing, pace.travel_m_s / 2, pace.descent_limit_n),
        Push(Phase.POKE, poke.pose(site.tool), pace.shovel_m_s, pace.push_limit_n),
        Move(Phase.BACK_OUT, Shift(-BACK_OFF_M * forward), pace.shovel_m_s, pace.move_limit_n),
        flight(Phase.LIFT, Shift((at_height(landing, travel_z_m) - landing)[:3, 3]), pace),
        Grip(Phase.LIFT, close=False),
    )
    if site.stations is None:
        return Motion(steps)
    aloft = over_park(site.stations, travel_z_m)
    home = (flight(Phase.PARK, pose, pace) for pose in (aloft, site.stations.park))
    return Motion((flight(Phase.APPROACH, aloft, pace), *steps, *home))
