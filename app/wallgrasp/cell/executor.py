"""From an accepted approval to an arm at rest: the last checks, then the Motion."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event

from wallgrasp.cell.clock import Clock
from wallgrasp.cell.errors import LatchedError, StorageError, UnsafeError
from wallgrasp.cell.proposals import Plan
from wallgrasp.cell.rig import Rig
from wallgrasp.cell.trail import Trail
from wallgrasp.devices.faults import DeviceError, HaltedError, RobotError
from wallgrasp.devices.performance import perform
from wallgrasp.geometry.motion import Phase, Step
from wallgrasp.geometry.recovery import Leg, WayOut, way_out
from wallgrasp.geometry.route import furthest
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.runs import RunState

MAX_LOOK_AGE_S = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ending:
    state: RunState
    detail: str | None = None


@dataclass(frozen=True)
class Execution:
    """One approved Plan. Call `clear`, then either `move` or `abandon`."""

    plan: Plan
    rig: Rig
    trail: Trail
    clock: Clock
    halt: Event

    def clear(self) -> float:
        """Ready the arm, look again and rerun the guard. Returns when the look began.

        The arm comes first, because connecting may take seconds and the look must be fresh.
        """
        try:
            self.rig.require_robot().prepare(self.plan.motion)
        except RobotError as error:
            raise UnsafeError(str(error)) from error
        looked_s = self.clock.steady_s()
        objection = self._look_again()
        if self.halt.is_set():
            raise LatchedError("A stop cancelled this approval, and nothing moved. Reset the cell.")
        if objection := objection or self._lateness(looked_s):
            raise UnsafeError(f"Nothing moved: {objection}. Look again.")
        return looked_s

    def abandon(self) -> None:
        self.rig.require_robot().finish()

    def move(self, looked_s: float, on_phase: Callable[[Phase], None]) -> Ending:
        """Perform the Motion. Never raises, and leaves the arm at rest."""
        robot, motion, site = self.rig.require_robot(), self.plan.motion, self.rig.site
        legs: list[Leg] = []
        earlier = self.trail.way_out

        def before_step(step: Step) -> None:
            pose = robot.state().tool_to_workspace
            legs.append(Leg(step, pose, furthest(step, pose, site.tool)))
            if motion.travels:
                self.trail.mark(way_out(motion, legs, site.pace))
            # The approval and the way out were stored after the look, and a disk can be slow.
            if len(legs) == 1 and (lateness := self._lateness(looked_s)):
                self.trail.mark(earlier)
                raise UnsafeError(f"Nothing moved: {lateness}.")

        try:
            if self.halt.is_set():
                raise HaltedError
            held = perform(motion, robot, site, self.halt, on_phase, before_step)
            if back := self.plan.way_back:
                pose = robot.state().tool_to_workspace
                self.trail.mark(WayOut(pose, pose, back, back))
            else:
                self.trail.mark(None)
            return Ending(RunState.GRASPED if held else self.plan.ending)
        except HaltedError:
            return Ending(RunState.STOPPED)
        except (DeviceError, StorageError, UnsafeError) as error:
            return Ending(RunState.FAILED, str(error))
        except Exception:
            # A bug must end the run and latch the cell like any other fault.
            log.exception("A run failed unexpectedly")
            return Ending(RunState.FAILED, "The run hit an internal error. See the server's log.")
        finally:
            robot.finish()

    def _look_again(self) -> str | None:
        if self.plan.objection is None:
            return None
        try:
            return self.plan.objection(self.rig.require_camera().capture())
        except InputError as error:
            return f"the camera's picture is no longer usable ({error})"

    def _lateness(self, looked_s: float) -> str | None:
        age_s = self.clock.steady_s() - looked_s
        if age_s <= MAX_LOOK_AGE_S:
            return None
        return (
            f"the last look was {age_s:.1f} s old, over the {MAX_LOOK_AGE_S:g} s allowed, "
            "so this computer may be overloaded"
        )
