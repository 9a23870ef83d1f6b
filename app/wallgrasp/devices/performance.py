"""Runs a Motion on any Robot. Training, evaluation and the cell all move through here."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

import numpy as np

from wallgrasp.devices.faults import RobotError
from wallgrasp.devices.protocols import HELD_WIDTH_M, Robot, RobotState
from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.motion import (
    Activate,
    Grip,
    Motion,
    Move,
    Phase,
    Push,
    Shift,
    Shut,
    Step,
    closing_stages,
)
from wallgrasp.geometry.poses import coincide
from wallgrasp.geometry.site import Site
from wallgrasp.geometry.tool import Tool

DROPPED = "The object was dropped on the way. Find it and clear it, then reset."


def require_start(motion: Motion, state: RobotState, park: Transform | None, tool: Tool) -> None:
    """Raise `RobotError` unless the robot is where the Motion was planned from."""
    if motion.start is not None:
        if not coincide(state.tool_to_workspace, motion.start):
            raise RobotError("The tool has moved since this was proposed. Ask for a new proposal.")
    elif park is None:
        raise RobotError("No park pose has been taught. Calibrate the cell first.")
    elif (
        not coincide(state.tool_to_workspace, park)
        or state.opening_m < tool.opening_m - HELD_WIDTH_M
    ):
        raise RobotError("The tool is not parked with its fingers open. Recover it first.")


def perform(
    motion: Motion,
    robot: Robot,
    site: Site,
    halt: Event,
    on_phase: Callable[[Phase], None] = lambda phase: None,
    before_step: Callable[[Step], None] = lambda step: None,
) -> bool:
    """Run a Motion on a prepared robot, and say whether it took the `if_held` ending.

    Raises `HaltedError` or `RobotError`, leaving the robot at rest where it was.
    """
    performer = _Performer(robot, site, halt)
    for step in motion.steps:
        on_phase(step.phase)
        before_step(step)
        performer.take(step)
    held = performer.closed and robot.holds_object(halt)
    for step in motion.if_held if held else motion.if_empty:
        on_phase(step.phase)
        if held and step.phase is Phase.SET_DOWN and not robot.holds_object(halt):
            raise RobotError(DROPPED)
        before_step(step)
        performer.take(step)
    return held


@dataclass
class _Performer:
    robot: Robot
    site: Site
    halt: Event
    closed: bool = False

    def take(self, step: Step) -> None:
        if not isinstance(step, Grip):
            self._travel(step)
            return
        self.closed = step.close
        if isinstance(step, Activate):
            self.robot.activate(self.halt)
        elif isinstance(step, Shut):
            if self.robot.holds_object(self.halt):
                raise RobotError(
                    "The fingers could not shut. Clear what is between them, then reset."
                )
        elif step.close:
            self._close(step.phase)
        elif not self.robot.grip(self.site.tool.opening_m, self.halt):
            raise RobotError("The fingers could not open. Clear what blocks them, then reset.")

    def _travel(self, step: Move | Push) -> bool:
        to = step.destination(self.robot.state().tool_to_workspace)
        arrived = self.robot.travel(to, step.speed_m_s, step.force_limit_n, self.halt)
        if isinstance(step, Move):
            if not arrived:
                raise RobotError(
                    f"The tool met over {step.force_limit_n:g} N during '{step.phase}'. "
                    "Clear what it touched, then reset."
                )
        elif step.contact_within_m is not None:
            short_m = np.linalg.norm((to - self.robot.state().tool_to_workspace)[:3, 3])
            if arrived:
                raise RobotError(
                    "The fingertip did not find the table. Check the calibration, then reset."
                )
            if short_m > step.contact_within_m:
                raise RobotError(
                    "The fingertip touched something above the table. "
                    "Clear it or check the calibration, then reset."
                )
        return arrived

    def _close(self, phase: Phase) -> None:
        pace, pose = self.site.pace, self.robot.state().tool_to_workspace
        for stage, (retreat_m, opening_m) in enumerate(closing_stages(self.site.tool, pose)):
            # The first retreat may start under the shovel's whole force. A later one meets force
            # only if the upper finger already presses on a thick object.
            kind, limit_n = (Push, pace.push_limit_n) if stage else (Move, pace.move_limit_n)
            free = self._travel(kind(phase, Shift(retreat_m), pace.shovel_m_s, limit_n))
            if not (free and self.robot.grip(opening_m, self.halt)):
                # Aim past the object, so that the fingers follow it if it settles in the lift.
                self.robot.grip(0.0, self.halt)
                break
