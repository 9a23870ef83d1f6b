"""The arm's process. It reads the arm until it is engaged, then serves one Motion and exits."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from wallgrasp.devices.faults import HaltedError, RobotError
from wallgrasp.drivers.child import Parent
from wallgrasp.drivers.ur import causes, gripping
from wallgrasp.drivers.ur import messages as ask
from wallgrasp.drivers.ur.loop import Loop, fault_in
from wallgrasp.drivers.ur.messages import Done, Reading
from wallgrasp.drivers.ur.robotiq import Robotiq, Squeeze
from wallgrasp.drivers.ur.telemetry import Telemetry
from wallgrasp.drivers.ur.travelling import travel

DRIFT_N = 10.0
"""The most that warming up, or turning an imperfectly known payload, adds to the force."""

STALE_SAMPLES = 3
"""That may predate a request: the one held, one half unpacked, and one still on its way."""


@dataclass(frozen=True)
class Controller:
    """Where the arm's controller is, how long it may keep quiet, and how its gripper grips."""

    host: str
    silence_s: float = 0.25
    """Until the operator is told. The arm is stopped sooner, by the controller's own watchdog."""
    squeeze: Squeeze = field(default_factory=Squeeze)

    @property
    def answer_s(self) -> float:
        """For the dashboard and the gripper. Longer, so that a dead link is named as one."""
        return 2 * self.silence_s + 0.5


def main(controller: Controller, parent: Parent) -> None:
    telemetry, gripper = Telemetry(controller.host, controller.silence_s, parent), None
    while True:
        request = parent.receive(None)
        if not isinstance(request, ask.Read | ask.Engage):
            continue
        for _ in range(STALE_SAMPLES):
            telemetry.next()
        sample = telemetry.next()
        if isinstance(request, ask.Engage) or request.fingers:
            try:
                gripper = gripper or Robotiq(
                    controller.host, controller.answer_s, controller.squeeze
                )
                gripper.read()
            except OSError as error:
                raise RobotError(fault_in(sample) or causes.gripper_unreachable(error)) from error
        if isinstance(request, ask.Engage):
            break
        share = gripper.fingers.open_share if gripper else math.nan
        force_n = math.hypot(*sample.force_n)
        parent.send(Done(Reading(sample.tcp_pose, sample.joints_rad, force_n, share)))

    assert gripper
    if request.needs_gripper and not (fingers := gripper.fingers).ready:
        raise RobotError(
            causes.gripper_fault(fingers.fault) if fingers.fault > 7 else causes.GRIPPER_INACTIVE
        )
    loop = Loop(controller.host, controller.answer_s, request, telemetry, gripper, parent)
    try:
        _set_up(loop, request)
        parent.send(Done(loop.reading()))
        _serve(loop, request, parent)
    finally:
        # Whatever ended it, the parent's death included. The first fault is the one to report.
        with suppress(RobotError, OSError):
            gripper.flush()
        with suppress(RobotError, OSError):
            loop.end()
    parent.send(Done(loop.reading()))


def _set_up(loop: Loop, request: ask.Engage) -> None:
    control = loop.control
    loop.require(control.setTcp(request.tcp))
    loop.require(control.setPayload(request.payload_kg, list(request.payload_centre_m)))
    for phase, pose in request.poses:
        # It solves the pose too. Asking for the solution of a bad one would end the program.
        within_limits = control.isPoseWithinSafetyLimits(pose)
        loop.work()
        if not within_limits:
            raise RobotError(
                f"The controller refuses a pose in '{phase}' as beyond its reach or its safety "
                "limits. Check the safety planes on the pendant, or move the object."
            )
    loop.zero()


def _serve(loop: Loop, engagement: ask.Engage, parent: Parent) -> None:
    unloaded = True
    while not isinstance(request := parent.receive(0), ask.Release):
        if request is None or isinstance(request, ask.Halt):
            loop.turn()
            continue
        try:
            arrived = unloaded = _perform(loop, request, engagement, unloaded)
        except HaltedError:
            loop.brake()
            arrived = False
        parent.send(Done(loop.reading(), arrived))


def _perform(loop: Loop, request: object, engagement: ask.Engage, unloaded: bool) -> bool:
    # The controller zeroes the force as a program starts. If the tool was pressed against
    # something then, backing away reads as pressing, until it is zeroed again in the clear.
    ceiling_n = engagement.ceiling_n if engagement.from_park else math.inf
    match request:
        case ask.Travel():
            if not engagement.from_park:
                loop.zero()
            elif request.in_the_air and unloaded and loop.gripper.fingers.open_share > 0.9:
                loop.zero(at_most_n=DRIFT_N)
            return travel(loop, request)
        case ask.Grip():
            return gripping.grip(loop, request.open_share, ceiling_n)
        case ask.Activate():
            return gripping.activate(loop, engagement.ceiling_n)
        case ask.Guard():
            loop.least_open_share = request.least_open_share
    loop.turn()
    return True
