"""The way back to park from any point of an interrupted Motion.

The arm hides the scene, so there is no new look: every way out stays on paths that the guard has
already swept. Until the object is being delivered, the tool retraces its own path, putting a held
object back where it lay. After that the way back would lead into the object, so it goes on.
A poke is retraced with the fingers shut, until it has begun to back off by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.motion import Activate, Grip, Motion, Move, Phase, Push, Shift, Step, Travel
from wallgrasp.geometry.poses import at_height, between, coincide
from wallgrasp.geometry.route import length_m
from wallgrasp.geometry.site import Pace

SLOW_M_S = 0.08
EASE_M = 0.01
ON_PATH_M = 0.01

_OPEN = Grip(Phase.RELEASE, close=False)
WAKE = Activate(Phase.PARK)
"""Every recovery ends with it, since park is where the fingers have room for their stroke."""


@dataclass(frozen=True, eq=False)
class Leg:
    """A step that has been begun, from where the tool was to the furthest that it could go."""

    step: Step
    start: Transform
    end: Transform


@dataclass(frozen=True, eq=False)
class WayOut:
    """What to do if the tool is found anywhere between two poses."""

    start: Transform
    end: Transform
    if_holding: tuple[Step, ...]
    if_empty: tuple[Step, ...]

    def covers(self, pose: Transform) -> bool:
        pieces = 1 + int(2 * length_m(self.start, self.end) / ON_PATH_M)
        path = (between(self.start, self.end, k / pieces) for k in range(pieces + 1))
        return any(coincide(pose, point, ON_PATH_M) for point in path)


def way_out(motion: Motion, legs: Sequence[Leg], pace: Pace) -> WayOut:
    """`legs` are all the steps of the Motion begun so far; the last is under way."""
    phases = {leg.step.phase for leg in legs}
    pokes = any(step.phase is Phase.POKE for step in motion.steps)
    if motion.start is not None or Phase.RELEASE in phases or (pokes and Phase.BACK_OUT in phases):
        holding = empty = _onward(motion, legs)
    elif pokes:
        # Opening the fingers beside the object would sweep them into it.
        holding = empty = tuple(_reversed(legs, pace))
    else:
        empty = _back(legs, pace, holding=False)
        delivering = Phase.SET_DOWN in phases
        holding = _onward(motion, legs) if delivering else _back(legs, pace, holding=True)
    return WayOut(legs[-1].start, legs[-1].end, holding, empty)


def recovery(steps: tuple[Step, ...], pose: Transform, pace: Pace) -> Motion:
    """A way out's steps as a slow Motion from where the tool is."""
    slow = [
        replace(step, speed_m_s=min(step.speed_m_s, SLOW_M_S)) if isinstance(step, Travel) else step
        for step in steps
        if not isinstance(step, Activate)
    ]
    index, first = next(((k, s) for k, s in enumerate(slow) if isinstance(s, Travel)), (0, None))
    if isinstance(first, Move):
        # An arm zeroes its force as it starts, so leaving a contact feels like making one. That
        # ends a Push harmlessly, where it would be a fault in a Move. Its limit adds to the Move's.
        to = first.destination(pose)
        eased = between(pose, to, EASE_M / max(length_m(pose, to), EASE_M))
        slow[index : index + 1] = (
            Push(
                first.phase, eased, pace.touch_m_s, max(first.force_limit_n / 2, pace.touch_limit_n)
            ),
            replace(first, to=to),
        )
    return Motion((*slow, WAKE), start=pose)


def _onward(motion: Motion, legs: Sequence[Leg]) -> tuple[Step, ...]:
    taken = [leg.step for leg in legs[len(motion.steps) :]]
    held = bool(taken and motion.if_held and taken[0] is motion.if_held[0])
    steps = (*motion.steps, *(motion.if_held if held else motion.if_empty))
    last = legs[-1]
    # A relative step that was half done must not start over from where the tool now is.
    current = last.step if isinstance(last.step, Grip) else replace(last.step, to=last.end)
    return (current, *steps[len(legs) :])


def _back(legs: Sequence[Leg], pace: Pace, *, holding: bool) -> tuple[Step, ...]:
    phases = [leg.step.phase for leg in legs]
    if Phase.LIFT not in phases:
        # The way back through the closing would lead forward, into the object.
        return (_OPEN, *_reversed([leg for leg in legs if leg.step.phase is not Phase.CLOSE], pace))

    descent, shovel, lift = map(phases.index, (Phase.DESCEND, Phase.SHOVEL, Phase.LIFT))
    up_and_home = _reversed(legs[: descent + 1], pace)
    if not holding:
        # Whatever was dropped may lie below, so it keeps its height.
        rise = Move(Phase.LIFT, legs[lift].end, pace.travel_m_s, pace.move_limit_n)
        aloft = [rise] if phases[-1] is Phase.LIFT else _reversed(legs[lift + 2 :], pace)
        return (_OPEN, *aloft, *up_and_home)
    # A hanging object meets the table early, so the fingers open there, and then lay it down.
    down = at_height(legs[lift].start, legs[shovel].start[2, 3])
    set_down = Push(Phase.SET_DOWN, down, pace.shovel_m_s, pace.descent_limit_n)
    return (
        *_reversed(legs[lift + 1 :], pace),
        set_down,
        _OPEN,
        replace(set_down, phase=Phase.RELEASE),
        Move(
            Phase.BACK_OUT,
            Shift((legs[shovel].start - down)[:3, 3]),
            pace.shovel_m_s,
            pace.move_limit_n,
        ),
        *up_and_home,
    )


def _reversed(legs: Sequence[Leg], pace: Pace) -> list[Move]:
    return [
        Move(Phase.BACK_OUT, leg.start, leg.step.speed_m_s, pace.move_limit_n)
        for leg in reversed(legs)
        if isinstance(leg.step, Travel)
    ]
