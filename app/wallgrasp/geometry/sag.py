"""The Shovel-and-Grasp (SaG), defined once for the guard, the simulator and the arm."""

from dataclasses import dataclass

import numpy as np

from wallgrasp.geometry.arrays import Transform, Vector
from wallgrasp.geometry.motion import Grip, Motion, Move, Phase, Push, Shift, Step
from wallgrasp.geometry.poses import at_height, facing, heading, shifted, tool_pose
from wallgrasp.geometry.site import Pace, Site, Stations
from wallgrasp.geometry.tool import Tool

DEFAULT_ANGLES_DEG = (0.0, 45.0, 90.0)
STROKE_M = 0.10
"""The fingertip lands this far short of the action point."""
LANDING_GAP_M = 0.015
"""For the longest push, it lands about this far short of the object."""

HOVER_M = 0.008
"""The slow touch-down starts this high."""
EARLY_CONTACT_M = 0.003
LATE_CONTACT_M = 0.005
"""The table must be found between these distances above and below z = 0."""

EASE_BACK_M, EASE_UP_M = 0.015, 0.03
"""Fingers that have only pinched an object's corner slip off as they rise, and swing forward as
they close. Lifted straight up, they would jam it against the wall."""
BACK_OUT_M = 0.05
"""How far behind the landing point a held object is drawn before it turns away from the wall."""
WITHDRAW_M = 0.08
"""Enough to draw the lower finger out from under a released object."""


@dataclass(frozen=True)
class Action:
    """Where the lower fingertip's slide ends, and the direction in which it travels."""

    x_m: float
    y_m: float
    angle_rad: float
    stroke_m: float = STROKE_M

    @property
    def point_m(self) -> Vector:
        return np.array([self.x_m, self.y_m])

    @property
    def direction(self) -> Vector:
        return heading(self.angle_rad)[:2]

    @property
    def start_m(self) -> Vector:
        return self.point_m - self.stroke_m * self.direction

    def pose(self, tool: Tool) -> Transform:
        """The tool at the action point."""
        return tool_pose((self.x_m, self.y_m, 0.0), self.angle_rad, tool.tilt_rad)


def shovel_and_grasp(action: Action, site: Site, travel_z_m: float) -> Motion:
    """Land, slide, close and lift to `travel_z_m`; then deliver what is held, and park."""
    pace, forward = site.pace, heading(action.angle_rad)
    landing = shifted(action.pose(site.tool), -STROKE_M * forward)
    above = at_height(landing, travel_z_m)
    ease_m = (0.0, 0.0, EASE_UP_M) - EASE_BACK_M * forward
    pick = (
        flight(Phase.APPROACH, above, pace),
        Move(Phase.DESCEND, at_height(landing, HOVER_M), pace.travel_m_s / 2, pace.descent_limit_n),
        Push(
            Phase.TOUCH_DOWN,
            at_height(landing, -LATE_CONTACT_M),
            pace.touch_m_s,
            pace.touch_limit_n,
            contact_within_m=LATE_CONTACT_M + EARLY_CONTACT_M,
        ),
        # Relative, so that the tip slides on the table where it was found, not where it should be.
        Push(Phase.SHOVEL, Shift(STROKE_M * forward), pace.shovel_m_s, pace.push_limit_n),
        Grip(Phase.CLOSE, close=True),
        flight(Phase.CLOSE, Shift(ease_m), pace),
        flight(Phase.LIFT, Shift(np.array([0.0, 0.0, travel_z_m - EASE_UP_M])), pace),
    )
    let_go = Grip(Phase.RELEASE, close=False)
    if site.stations is None:
        return Motion(pick, if_empty=(let_go,))

    park = site.stations.park
    aloft = over_park(site.stations, travel_z_m)
    back_out = flight(Phase.BACK_OUT, shifted(above, -BACK_OUT_M * forward), pace)
    go_home = (flight(Phase.PARK, aloft, pace), flight(Phase.PARK, park, pace))
    return Motion(
        (flight(Phase.APPROACH, aloft, pace), *pick),
        if_held=(back_out, *_deliver(site.stations, travel_z_m, pace), *go_home),
        if_empty=(let_go, back_out, *go_home),
    )


def over_park(stations: Stations, travel_z_m: float) -> Transform:
    return at_height(stations.park, max(travel_z_m, stations.park[2, 3]))


def _deliver(stations: Stations, travel_z_m: float, pace: Pace) -> tuple[Step, ...]:
    drop_off = stations.drop_off
    above = at_height(drop_off, travel_z_m + max(drop_off[2, 3], 0.0))
    down, withdraw = shifted(drop_off, (0, 0, HOVER_M)), Shift(-WITHDRAW_M * facing(drop_off))
    return (
        flight(Phase.CARRY, above, pace),
        Push(Phase.SET_DOWN, down, pace.shovel_m_s, pace.descent_limit_n),
        Grip(Phase.RELEASE, close=False),
        # The object leans on the lower finger. Let fall, a thick one would wedge against its tip.
        Push(Phase.RELEASE, down, pace.shovel_m_s, pace.descent_limit_n),
        Move(Phase.RELEASE, withdraw, pace.shovel_m_s, pace.move_limit_n),
        flight(Phase.PARK, shifted(above, withdraw.by_m), pace),
    )


def flight(phase: Phase, to: Transform | Shift, pace: Pace) -> Move:
    return Move(phase, to, pace.travel_m_s, pace.move_limit_n)
