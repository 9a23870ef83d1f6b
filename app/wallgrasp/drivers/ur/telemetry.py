"""The arm's state as the controller streams it. It works in local mode and disturbs nothing."""

import time
from dataclasses import dataclass
from threading import Thread
from typing import Any

import numpy as np

from wallgrasp.devices.faults import RobotError
from wallgrasp.drivers.child import START_S, Parent, exit_after
from wallgrasp.drivers.ur import causes
from wallgrasp.drivers.ur.messages import Six
from wallgrasp.geometry.arrays import Vector

RATE_HZ = 125.0
"""A CB3's most, and enough for an e-Series."""
NO_REAL_TIME_PRIORITY = -1
RUNNING = 7
STOPPED, PLAYING = 1, 2
WATCH_S = 0.01

_VARIABLES = [
    "timestamp",
    "actual_TCP_pose",
    "actual_TCP_speed",
    "actual_TCP_force",
    "actual_q",
    "robot_mode",
    "safety_mode",
    "runtime_state",
    "speed_scaling",
    "target_speed_fraction",
]


@dataclass(frozen=True, eq=False)
class Sample:
    time_s: float
    """By the controller's clock."""
    tcp_pose: Six
    tcp_speed: Six
    force_n: Vector
    joints_rad: Six
    robot_mode: int
    safety_mode: int
    runtime_state: int
    speed_share: float
    """What the speed slider and the safety limits leave of a commanded speed."""


class Telemetry:
    """A lost link ends the process at once.

    Left alive, ur_rtde would reconnect unasked, restart the program without its watchdog, send
    the last move again, and as likely as not crash.
    """

    def __init__(self, host: str, silence_s: float, parent: Parent) -> None:
        from rtde_receive import RTDEReceiveInterface

        self._parent, self._time_s = parent, -1.0
        try:
            with exit_after(START_S):
                self._rtde = RTDEReceiveInterface(
                    host, RATE_HZ, _VARIABLES, rt_priority=NO_REAL_TIME_PRIORITY
                )
        except RuntimeError as error:
            raise RobotError(
                f"No UR controller answers at {host}:30004. Check the cable, arm.host, and that "
                "the controller's RTDE service is enabled."
            ) from error
        self.links: list[Any] = [self._rtde]
        """The control object joins these: its socket is its own, and can close alone."""
        self.require_links()
        Thread(target=self._watch, args=(silence_s,), daemon=True).start()

    def next(self) -> Sample:
        """The newest sample, once there is one that has not been returned before."""
        rtde = self._rtde
        while rtde.getTimestamp() == self._time_s:
            self.require_links()
            time.sleep(0.0005)
        self._time_s = rtde.getTimestamp()
        return Sample(
            self._time_s,
            rtde.getActualTCPPose(),
            rtde.getActualTCPSpeed(),
            np.array(rtde.getActualTCPForce()[:3]),
            rtde.getActualQ(),
            rtde.getRobotMode(),
            rtde.getSafetyMode(),
            rtde.getRuntimeState(),
            rtde.getSpeedScaling() * rtde.getTargetSpeedFraction(),
        )

    def require_links(self) -> None:
        if not all(link.isConnected() for link in self.links):
            self._parent.fail(RobotError(causes.LINK_CLOSED))

    def _watch(self, silence_s: float) -> None:
        """In a thread, since the main one may be inside a call that a dead link hangs for 5 min."""
        # Looks are counted, not timed, so that a stall of this process is not blamed on the link.
        seen_s, misses = -1.0, 0
        while misses * WATCH_S < silence_s:
            time.sleep(WATCH_S)
            self.require_links()
            time_s = self._rtde.getTimestamp()  # It keeps its last value for ever.
            seen_s, misses = time_s, misses + 1 if time_s == seen_s else 0
        self._parent.fail(RobotError(causes.LINK_SILENT))
