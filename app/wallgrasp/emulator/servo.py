"""The emulated arm's motion: straight moves with a trapezoid of speed, driving the World's tool."""

import math

import numpy as np

from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.poses import between
from wallgrasp.geometry.route import length_m
from wallgrasp.sim.world import TICK_S, Joints, to_joints


class Servo:
    """`pose` is where the arm is driven to. The tool yields from it under load."""

    def __init__(self, pose: Transform) -> None:
        self.pose = self._start = self._end = pose
        self.speed_m_s = 0.0
        self.slider = 1.0
        """The pendant's speed slider."""
        self._length_m = self._gone_m = self._cruise_m_s = 0.0
        self._rate_m_s2 = 1.0
        self._order: tuple[Transform, float, float] | None = None

    @property
    def moving(self) -> bool:
        return self._cruise_m_s > 0 or self.speed_m_s > 0

    def move(self, to: Transform, speed_m_s: float, acceleration_m_s2: float) -> None:
        self._start, self._end, self._order = self.pose, to, (to, speed_m_s, acceleration_m_s2)
        self._length_m, self._gone_m, self.speed_m_s = length_m(self.pose, to), 0.0, 0.0
        self._cruise_m_s, self._rate_m_s2 = speed_m_s, acceleration_m_s2

    def pause(self, deceleration_m_s2: float) -> None:
        """Brake along the path, remembering where it led."""
        self._cruise_m_s, self._rate_m_s2 = 0.0, deceleration_m_s2

    def resume(self) -> None:
        if self._order:
            self.move(*self._order)

    def stop(self, deceleration_m_s2: float) -> None:
        self.pause(deceleration_m_s2)
        self._order = None

    def advance(self, setpoint: Joints) -> Joints:
        """The World's next setpoint, given its last."""
        if not self.moving:
            return setpoint
        left_m, step_m_s = self._length_m - self._gone_m, self._rate_m_s2 * TICK_S
        wanted_m_s = min(self._cruise_m_s * self.slider, math.sqrt(2 * self._rate_m_s2 * left_m))
        self.speed_m_s += min(step_m_s, max(-step_m_s, wanted_m_s - self.speed_m_s))
        self._gone_m += self.speed_m_s * TICK_S
        if self._gone_m >= self._length_m:
            self.pose, self.speed_m_s, self._cruise_m_s, self._order = self._end, 0.0, 0.0, None
        else:
            self.pose = between(self._start, self._end, self._gone_m / self._length_m)
        change = to_joints(self.pose) - setpoint
        change[3:] = (change[3:] + math.pi) % math.tau - math.pi
        return np.asarray(setpoint + change)
