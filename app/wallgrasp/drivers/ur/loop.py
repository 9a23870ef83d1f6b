"""The control loop. While it turns the watchdog is fed, and each turn checks for every fault."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from wallgrasp.devices.faults import HaltedError, RobotError
from wallgrasp.devices.performance import DROPPED
from wallgrasp.drivers.child import START_S, Parent, exit_after
from wallgrasp.drivers.ur import causes, dashboard
from wallgrasp.drivers.ur.messages import Engage, Halt, Reading
from wallgrasp.drivers.ur.robotiq import Robotiq
from wallgrasp.drivers.ur.telemetry import (
    NO_REAL_TIME_PRIORITY,
    PLAYING,
    RATE_HZ,
    RUNNING,
    STOPPED,
    Sample,
    Telemetry,
)

WATCHDOG_HZ = 7.0
"""With the braking that follows, an arm that loses this process is at rest within 0.3 s."""
BRAKING_M_S2 = 5.0
REPORT_S = 0.04
ASK_MODE_S = 0.04
AT_REST_M_S = 0.002
SETTLING_S = 1.0
ZERO_SAMPLES = 5


def fault_in(sample: Sample) -> str | None:
    unsafe = causes.unsafe(sample.safety_mode)
    return unsafe or (None if sample.robot_mode == RUNNING else causes.POWERED_OFF)


class Loop:
    """Owns the control object, which only one thread may ever command."""

    def __init__(
        self,
        host: str,
        timeout_s: float,
        request: Engage,
        telemetry: Telemetry,
        gripper: Robotiq,
        parent: Parent,
    ) -> None:
        from rtde_control import RTDEControlInterface

        self._telemetry, self.gripper, self._parent = telemetry, gripper, parent
        self.sample = telemetry.next()
        self.zero_n, self.least_open_share = np.zeros(3), -math.inf
        self.gripper_must_be_ready = gripper.fingers.ready
        self._reported_s = self._mode_asked_s = -math.inf
        self._awaiting_mode = False

        if fault := fault_in(self.sample):
            raise RobotError(fault)
        if self.sample.runtime_state != STOPPED:
            raise RobotError(causes.OTHER_PROGRAM)  # Connecting would kill it.
        try:
            self._dashboard = dashboard.connect(host, timeout_s) if request.has_local_mode else None
            with exit_after(START_S):
                self.control: Any = RTDEControlInterface(
                    host, RATE_HZ, rt_priority=NO_REAL_TIME_PRIORITY
                )
        except (RuntimeError, OSError) as error:
            raise RobotError(
                f"The arm refused control ({' '.join(str(error).split())}). Check that it is in "
                "remote control, with EtherNet/IP and PROFINET off and no other RTDE client."
            ) from error
        telemetry.links.append(self.control)
        self.require(self.control.setWatchdog(WATCHDOG_HZ))

    @property
    def force_n(self) -> float:
        return math.dist(self.sample.force_n, self.zero_n)

    def reading(self) -> Reading:
        sample = self.sample
        return Reading(
            sample.tcp_pose, sample.joints_rad, self.force_n, self.gripper.fingers.open_share
        )

    def turn(self) -> None:
        """One cycle. Raises `RobotError`, and leaves the braking to the caller."""
        self._feed()
        try:
            self.gripper.poll()
        except OSError as error:
            self._blame(causes.gripper_unreachable(error))
        fingers = self.gripper.fingers
        if self.gripper_must_be_ready and not fingers.ready:
            raise RobotError(causes.gripper_fault(fingers.fault))
        if fingers.open_share < self.least_open_share:
            raise RobotError(DROPPED)
        try:
            self._watch_mode()
        except OSError:
            self._blame(causes.LINK_CLOSED)

    def work(self) -> None:
        """A cycle during a request, which the parent follows and may halt."""
        self.turn()
        self.report()
        if isinstance(self._parent.receive(0), Halt):
            raise HaltedError

    def report(self) -> None:
        if self.sample.time_s >= self._reported_s + REPORT_S:
            self._reported_s = self.sample.time_s
            self._parent.send(self.reading())

    def zero(self, at_most_n: float = math.inf) -> None:
        """Take the present force for none, unless it is too much to be the sensor's drift."""
        samples_n = []
        for _ in range(ZERO_SAMPLES):
            self.work()
            samples_n.append(self.sample.force_n)
        if math.dist(mean_n := np.mean(samples_n, axis=0), self.zero_n) <= at_most_n:
            self.zero_n = mean_n

    def begin(self, command: Callable[[], bool | None]) -> Callable[[], bool]:
        """Send an asynchronous command, and return the test for its having ended."""
        # The running bit may trail the acknowledgement; only a new id shows that it has begun.
        before = self.control.getAsyncOperationProgressEx().operationId()
        self.require(command() is not False)

        def ended() -> bool:
            status = self.control.getAsyncOperationProgressEx()
            return bool(status.operationId() != before and not status.isAsyncOperationRunning())

        return ended

    def brake(self) -> None:
        """Asynchronously: a blocking stop sends no kicks, and brakes in joint space."""
        ended = self.begin(lambda: self.control.stopL(BRAKING_M_S2, True))
        due_s = self.sample.time_s + SETTLING_S
        while not ended() or math.hypot(*self.sample.tcp_speed[:3]) > AT_REST_M_S:
            self._feed()
            if self.sample.time_s > due_s:
                raise RobotError(causes.OFF_TARGET)

    def end(self) -> None:
        """Brake and end the program, which is the only way to disarm the watchdog."""
        if self.sample.runtime_state == PLAYING and not fault_in(self.sample):
            self.brake()
            self.control.stopScript()

    def require(self, accepted: bool) -> None:
        """A refused command comes with no reason, but the next samples show it."""
        if not accepted:
            self._blame(causes.PROGRAM_ENDED)

    def _feed(self) -> None:
        self._telemetry.require_links()  # A kick on a dead link would reconnect it.
        # One kick a sample: if the samples stop coming, so do the kicks, and the arm stops.
        self.control.kickWatchdog()
        self.sample = self._telemetry.next()
        if fault := fault_in(self.sample):
            raise RobotError(fault)
        if self.sample.runtime_state != PLAYING:
            raise RobotError(causes.PROGRAM_ENDED)

    def _blame(self, symptom: str) -> None:
        """A lost link or a safety stop shows first as something else, so look once more."""
        self._feed()
        self._feed()
        raise RobotError(symptom)

    def _watch_mode(self) -> None:
        """RTDE does not report local mode, and nothing promises that it stops a program."""
        if self._dashboard is None:
            return
        if self._awaiting_mode and (answer := self._dashboard.hear()) is not None:
            self._awaiting_mode = False
            if answer != "true":
                raise RobotError(causes.LOCAL_MODE)
        if not self._awaiting_mode and self.sample.time_s >= self._mode_asked_s + ASK_MODE_S:
            self._dashboard.say(dashboard.IS_REMOTE)
            self._mode_asked_s, self._awaiting_mode = self.sample.time_s, True
