"""The Robot protocol on a UR arm and a Robotiq 2F."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Event, RLock

import numpy as np

from wallgrasp.devices.faults import HaltedError, RobotError
from wallgrasp.devices.performance import require_start
from wallgrasp.devices.protocols import HELD_WIDTH_M, RobotState
from wallgrasp.drivers.child import START_S, Child, require_library, start_child
from wallgrasp.drivers.ur import causes, dashboard, process
from wallgrasp.drivers.ur import messages as ask
from wallgrasp.drivers.ur.dashboard import Identity
from wallgrasp.drivers.ur.engagement import engagement, flange_to_base
from wallgrasp.drivers.ur.frames import TCP_TO_TOOL, from_ur, tcp_pose, tcp_to_flange
from wallgrasp.drivers.ur.messages import Done, Reading
from wallgrasp.drivers.ur.process import Controller
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.kinematics import Angles
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.site import Site

POLL_S = 0.005
IN_THE_AIR_M = 0.05
SLIP_M = 0.008
"""Fingers that close this much further on a held object have lost it."""


@dataclass(frozen=True, eq=False)
class Posture:
    flange_to_base: Transform
    joints_rad: Angles
    exact: bool
    """False if the active TCP, left by an earlier program, was only guessed to within 8 mm."""


class UrRobot:
    """Connects when first used, and again after a fault. Close it when done.

    `arm` and `site` may be replaced between Motions. `interlock` is asked all through a Motion,
    and a reason from it stops the arm as a fault.
    """

    def __init__(
        self,
        controller: Controller,
        arm: Arm,
        site: Site,
        interlock: Callable[[], str | None] = lambda: None,
    ) -> None:
        require_library("rtde_control")
        self.controller, self.arm, self.site, self._interlock = controller, arm, site, interlock
        self.child: Child | None = None
        self._talking = RLock()
        self._serial: str | None = None
        self._reading: Reading | None = None
        """The latest while the arm is engaged, and otherwise None."""
        self._tcps = [np.eye(4)]
        """Those that the controller may have active, the likeliest first."""
        self._found_tcp = np.eye(4)
        """The one last found active. It outlasts a change of calibration, until the next Motion."""
        self._has_set_tcp = False

    def identity(self) -> Identity:
        return dashboard.identify(self.controller.host, self.controller.answer_s)

    def refit(self, arm: Arm, site: Site, serial: str | None) -> None:
        """Take up another calibration. With a serial number, no other arm is moved."""
        with self._talking:
            self.arm, self.site, self._serial = arm, site, serial

    def recognise(self) -> Identity:
        """Raises `RobotError` unless an arm of the expected model answers."""
        identity = self.identity()
        if identity.model != self.arm.model:
            raise RobotError(
                f"The arm is a {identity.model}, but arm.model is {self.arm.model}. "
                "Correct cell.toml."
            )
        return identity

    def require_calibrated_arm(self) -> Identity:
        """As `recognise`, and it must be the very arm that was calibrated, if one was."""
        identity = self.recognise()
        if self._serial not in (None, identity.serial):
            raise RobotError(
                f"This is arm {identity.serial}, and the calibration is for {self._serial}. "
                "Correct arm.host, or calibrate again."
            )
        return identity

    def check(self) -> None:
        """Raise `RobotError` unless the expected arm answers and takes commands."""
        if not self.require_calibrated_arm().remote:
            raise RobotError(causes.LOCAL_MODE)

    def posture(self) -> Posture:
        """Where the flange is. It needs no calibration, gripper or remote control."""
        return self._posture(self._reading or self._read(fingers=False))

    def state(self) -> RobotState:
        if reading := self._reading:
            tool_to_base = from_ur(reading.tcp_pose) @ TCP_TO_TOOL.T
            pose = np.linalg.inv(self.arm.workspace_to_base) @ tool_to_base
        else:
            reading = self._read(fingers=True)
            pose = self.arm.tool_to_workspace(self._posture(reading).flange_to_base)
        return RobotState(pose, reading.open_share * self.site.tool.opening_m, reading.force_n)

    def prepare(self, motion: Motion) -> None:
        with self._talking:
            self.finish()
            self.check()
            stations = self.site.stations
            require_start(motion, self.state(), stations.park if stations else None, self.site.tool)
            request = engagement(motion, self.arm, self.site, self.posture().joints_rad)
            self._tcps = [tcp_to_flange(self.arm), *self._tcps[:-1][:1], np.eye(4)]
            self._interlock()  # What it holds from before this Motion is no reason to stop it.
            self._has_set_tcp = False
            self._reading = self._exchange(request, START_S).reading
            self._has_set_tcp = True

    def finish(self) -> None:
        with self._talking:
            if self._reading:
                with suppress(RobotError):
                    self._command(ask.Release())
                self._drop()

    def close(self) -> None:
        with self._talking:
            self.finish()
            self._drop()

    def travel(self, to: Transform, speed_m_s: float, force_limit_n: float, halt: Event) -> bool:
        if not np.isfinite(to).all():  # ur_rtde would send it.
            raise RobotError("A move's destination is not a number. Please report this.")
        high = bool(self.state().tool_to_workspace[2, 3] > IN_THE_AIR_M)
        return self._command(
            ask.Travel(tcp_pose(self.arm, to), speed_m_s, force_limit_n, high), halt
        )

    def grip(self, opening_m: float, halt: Event) -> bool:
        return self._command(ask.Grip(opening_m / self.site.tool.opening_m), halt)

    def activate(self, halt: Event) -> None:
        if not self._command(ask.Activate(), halt):
            raise RobotError(causes.GRIPPER_STUCK)

    def holds_object(self, halt: Event) -> bool:
        """By closing again, since the status of the first closing can outlast a drop."""
        blocked, width_m = not self.grip(0.0, halt), self.state().opening_m
        if held := blocked and width_m > HELD_WIDTH_M:
            least_m = max(width_m - SLIP_M, HELD_WIDTH_M)
            self._command(ask.Guard(least_m / self.site.tool.opening_m), halt)
        return held

    def _posture(self, reading: Reading) -> Posture:
        tcps = [*self._tcps, self._found_tcp, tcp_to_flange(self.arm)]
        flange = flange_to_base(reading, self.arm, tcps)
        self._found_tcp = np.linalg.inv(flange) @ from_ur(reading.tcp_pose)
        exact = self._has_set_tcp or np.allclose(self._found_tcp, np.eye(4))
        return Posture(flange, np.array(reading.joints_rad), exact)

    def _read(self, fingers: bool) -> Reading:
        with self._talking:
            if self.child and not self.child.process.is_alive():
                self._drop()  # The link broke while nothing was happening.
            if self.child is None:
                main = partial(process.main, self.controller)
                self.child = start_child(main, RobotError(causes.DRIVER_LOST))
            return self._exchange(ask.Read(fingers), START_S).reading

    def _command(self, request: ask.Request, halt: Event | None = None) -> bool:
        with self._talking:
            if halt and halt.is_set():
                raise HaltedError
            if self._reading is None:
                raise RobotError("The arm is not prepared for a Motion. Ask for a new proposal.")
            return self._exchange(request, 2 * self.controller.answer_s, halt).arrived

    def _exchange(self, request: ask.Request, patience_s: float, halt: Event | None = None) -> Done:
        """Wait for the answer for as long as the child keeps reporting."""
        child, interruption = self.child, None
        assert child
        child.send(request)
        heard_s = time.monotonic()
        try:
            while not isinstance(message := child.receive(POLL_S), Done):
                if isinstance(message, Reading):
                    self._reading, heard_s = message, time.monotonic()
                elif time.monotonic() > heard_s + patience_s:
                    raise RobotError(causes.DRIVER_LOST)
                if halt and not interruption and (interruption := self._interruption(halt)):
                    child.send(ask.Halt())
        except RobotError:
            engaged = self._reading is not None
            self._drop()
            if engaged:
                dashboard.end_program(self.controller.host, self.controller.answer_s)
            raise
        if self._reading:
            self._reading = message.reading
        if interruption := interruption or (self._interruption(halt) if halt else None):
            raise interruption
        return message

    def _interruption(self, halt: Event) -> Exception | None:
        if halt.is_set():
            return HaltedError()
        return RobotError(reason) if (reason := self._interlock()) else None

    def _drop(self) -> None:
        if self.child:
            self.child.kill()
        self.child = self._reading = None
