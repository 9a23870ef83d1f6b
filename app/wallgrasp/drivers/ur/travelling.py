"""A straight move of the arm under a force limit."""

import math

from wallgrasp.devices.faults import RobotError
from wallgrasp.drivers.ur import causes
from wallgrasp.drivers.ur.frames import from_ur
from wallgrasp.drivers.ur.loop import SETTLING_S, Loop
from wallgrasp.drivers.ur.messages import Six, Travel
from wallgrasp.geometry.poses import coincide, turn_between

ACCELERATION_M_S2 = 1.0
CREEP_M_S = 0.01
"""A stop takes a few cycles, in which a stiff contact gains force with every millimetre."""
ARRIVED_M = 0.001
YIELD_M_N = 1e-4
"""How far a loaded tool may rest from its target, for each newton that it is allowed."""


def travel(loop: Loop, request: Travel) -> bool:
    """True on arriving, False at the force limit. Halfway to the limit, it slows to a creep."""
    limit_n, resting_n = request.force_limit_n, loop.force_n
    slow_n, free_n = (resting_n + share * (limit_n - resting_n) for share in (0.5, 0.2))
    creeping = request.speed_m_s <= CREEP_M_S
    while loop.force_n <= limit_n:
        if request.speed_m_s <= CREEP_M_S:
            speed_m_s, band_n = request.speed_m_s, (-math.inf, limit_n)
        elif creeping:
            speed_m_s, band_n = CREEP_M_S, (free_n, limit_n)
        else:
            speed_m_s, band_n = request.speed_m_s, (-math.inf, slow_n)
        if _move(loop, request.to, speed_m_s, band_n):
            _confirm_arrival(loop, request)
            return True
        felt_n = loop.force_n
        loop.brake()
        if felt_n > limit_n:
            break
        creeping = felt_n > slow_n
    return False


def _move(loop: Loop, to: Six, speed_m_s: float, band_n: tuple[float, float]) -> bool:
    """False, with the arm still moving, as soon as the force leaves the band."""
    start, end = from_ur(loop.sample.tcp_pose), from_ur(to)
    # Where a move mostly turns, the controller takes its speed for radians a second.
    extent = max(math.dist(start[:3, 3], end[:3, 3]), math.hypot(*turn_between(start, end)))
    left_s = 2 * extent / speed_m_s + 2 * SETTLING_S
    ended = loop.begin(lambda: loop.control.moveL(to, speed_m_s, ACCELERATION_M_S2, True))
    while not ended():
        before_s = loop.sample.time_s
        loop.work()
        if not band_n[0] <= loop.force_n <= band_n[1]:
            return False
        left_s -= (loop.sample.time_s - before_s) * loop.sample.speed_share
        if left_s < 0:
            raise RobotError(causes.OFF_TARGET)
    return True


def _confirm_arrival(loop: Loop, request: Travel) -> None:
    """The controller reports a move that was cut short just as it does a finished one."""
    within_m = ARRIVED_M + YIELD_M_N * request.force_limit_n
    due_s = loop.sample.time_s + SETTLING_S
    while not coincide(from_ur(loop.sample.tcp_pose), from_ur(request.to), within_m):
        loop.work()
        if loop.sample.time_s > due_s:
            raise RobotError(causes.OFF_TARGET)
