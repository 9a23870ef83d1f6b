"""Moves of the fingers, with the arm's loop kept turning."""

import math
from collections.abc import Callable

from wallgrasp.devices.faults import RobotError
from wallgrasp.drivers.ur import causes
from wallgrasp.drivers.ur.loop import Loop
from wallgrasp.drivers.ur.robotiq import RELEASED, RESET, Contact, Fingers, count_for

STALE_S = 0.1
"""For about this long after an order, the status is still that of the move before."""
STROKE_S = 5.0
SLOW_STROKE_S = 30.0
"""For an activation or an emergency release."""
OPEN_SHARE = 0.97


def grip(loop: Loop, open_share: float, ceiling_n: float) -> bool:
    """True on reaching the opening, False if something blocked the fingers."""
    gripper = loop.gripper
    _require_below(loop, ceiling_n)  # Before letting go: it may be what ended the set-down.
    if open_share > gripper.fingers.open_share:
        loop.least_open_share = -math.inf
    if not gripper.fingers.ready:
        if open_share < 1:
            raise RobotError(causes.GRIPPER_INACTIVE)
        return _release(loop)

    count = count_for(open_share)
    gripper.go_to(count)
    try:
        _await(loop, lambda fingers: fingers.target == count, STROKE_S, ceiling_n)
        fresh_s = loop.sample.time_s + STALE_S
        _await(loop, lambda fingers: loop.sample.time_s >= fresh_s, STROKE_S, ceiling_n)
        _await(loop, lambda fingers: fingers.contact != Contact.MOVING, STROKE_S, ceiling_n)
    except BaseException:
        gripper.order("GTO 0")  # The fingers lock where they are, so a held object stays held.
        raise
    return gripper.fingers.contact == Contact.ARRIVED


def activate(loop: Loop, ceiling_n: float) -> bool:
    gripper = loop.gripper
    if not gripper.fingers.ready:
        gripper.order("ACT 0 ATR 0")
        _await(loop, lambda fingers: fingers.activation == RESET, STROKE_S, ceiling_n)
        gripper.order("ACT 1")
        try:
            _await(loop, lambda fingers: fingers.ready, SLOW_STROKE_S, ceiling_n)
        except BaseException:
            gripper.order("ACT 0")  # The stroke heeds no GTO.
            raise
        loop.gripper_must_be_ready = True
    return grip(loop, 1.0, ceiling_n)


def _release(loop: Loop) -> bool:
    """Open a faulted gripper. Activating it instead would first shut it on whatever is there."""
    if loop.gripper.fingers.open_share < OPEN_SHARE:
        loop.gripper.order("ADR 1 ATR 1")
        _await(loop, lambda fingers: fingers.fault == RELEASED, SLOW_STROKE_S, math.inf)
    return loop.gripper.fingers.open_share >= OPEN_SHARE


def _await(loop: Loop, wanted: Callable[[Fingers], bool], limit_s: float, ceiling_n: float) -> None:
    """Until a reading that ends after this call, and began after the last order, is as wanted."""
    gripper, due_s = loop.gripper, loop.sample.time_s + limit_s
    seen = gripper.rounds
    while gripper.rounds == seen or not wanted(gripper.fingers):
        loop.work()
        _require_below(loop, ceiling_n)
        if loop.sample.time_s > due_s:
            raise RobotError(causes.GRIPPER_STUCK)


def _require_below(loop: Loop, ceiling_n: float) -> None:
    if loop.force_n > ceiling_n:
        raise RobotError(causes.over_force(loop.force_n))
