"""Looks with the cell's camera, and turns the planner's choices into Plans."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from wallgrasp.cell.errors import LockedError, NotParkedError
from wallgrasp.cell.proposals import Look, Plan
from wallgrasp.cell.rig import Rig
from wallgrasp.devices.faults import RobotError
from wallgrasp.devices.performance import require_start
from wallgrasp.drivers.ur.frames import tcp_pose
from wallgrasp.geometry.arm import arm_objection
from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.site import Site
from wallgrasp.perception.frame import Frame
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.decision import Choice, Decision
from wallgrasp.policy.planner import Planner
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options, Tried
from wallgrasp.wire.prediction import Prediction
from wallgrasp.wire.runs import RunState

ATTEMPTS_KEPT = 15


@dataclass(frozen=True)
class Grasping:
    planner: Planner
    rig: Rig

    def predict_uploaded(self, frame: Frame, options: Options) -> Prediction:
        """The frame may show any table, so the cell's apron, zones and arm do not apply."""
        site = Site(self.rig.site.tool, self.rig.site.pace)
        return self.planner.decide(frame, options, site).prediction()

    def require_unlocked(self) -> None:
        self.rig.require_robot()
        if self.rig.locked:
            raise LockedError(self.rig.locked)

    def require_parked(self) -> None:
        """Anywhere else the arm hides the scene, and no grasp starts from there."""
        site = self.rig.site
        if site.stations:
            state = self.rig.require_robot().state()
            try:
                require_start(Motion(()), state, site.stations.park, site.tool)
            except RobotError as error:
                raise NotParkedError(str(error)) from None

    def look(self, options: Options, attempts: Sequence[Attempt] = ()) -> Look:
        frame = self.rig.require_camera().capture()
        decision = self.planner.decide(
            frame, options, self.rig.site, self._reach, attempts=attempts
        )
        return Look(frame, options, decision, 0, self._prediction(decision, 0))

    def next_best(self, look: Look, attempts: Sequence[Attempt]) -> Look:
        """The choice after this one, from a new look once this look's choices have run out."""
        rank, choices = look.rank + 1, look.decision.choices
        if rank < len(choices):
            return replace(look, rank=rank, prediction=self._prediction(look.decision, rank))
        rejected = (
            Tried(x_m=action.x_m, y_m=action.y_m, angle_deg=math.degrees(action.angle_rad))
            for action in (choice.action for choice in choices)
        )
        exclude = (*look.options.exclude, *rejected)
        return self.look(look.options.model_copy(update={"exclude": exclude}), attempts)

    def plan(self, look: Look) -> Plan | None:
        if look.prediction.action is None:
            return None
        choice = look.decision.choices[look.rank]
        objection = partial(self._recheck, look, choice)
        return Plan(choice.motion, look.prediction.reason, objection, RunState.PUSHED)

    def _recheck(self, look: Look, choice: Choice, frame: Frame) -> str | None:
        return self.planner.recheck(look.decision, choice, frame, self._reach)

    def _reach(self, motion: Motion, heights_m: Field) -> str | None:
        arm = self.rig.arm
        if arm is None or arm.park_joints_rad is None:
            return None
        return arm_objection(arm, motion, self.rig.site.tool, arm.park_joints_rad, heights_m)

    def _prediction(self, decision: Decision, rank: int) -> Prediction:
        prediction, arm = decision.prediction(rank), self.rig.arm
        if arm is None or prediction.action is None:
            return prediction
        actions = prediction.action, *prediction.alternatives
        poses = (tcp_pose(arm, c.action.pose(self.rig.site.tool)) for c in decision.choices[rank:])
        best, *others = (
            action.model_copy(update={"tcp_pose": [round(number, 6) for number in pose]})
            for action, pose in zip(actions, poses, strict=True)
        )
        return prediction.model_copy(update={"action": best, "alternatives": others})


def remembered(attempts: Sequence[Attempt], look: Look, ending: RunState) -> tuple[Attempt, ...]:
    """What later looks should know, once a look's choice has run."""
    if ending is not RunState.PUSHED:
        return ()
    return (*attempts, look.decision.attempt(look.rank))[-ATTEMPTS_KEPT:]


def refuse_loosening(options: Options, site: Site) -> None:
    """What the arm takes on trust is declared in the cell's settings, never by a request."""
    if options.apron_m is not None and options.apron_m > site.apron_m:
        raise InputError(
            f"options: apron_m is {options.apron_m:g}, wider than this cell's {site.apron_m:g}; "
            "a proposal may only narrow it. Change site.apron_m in cell.toml"
        )
    if options.fixtures is not None:
        raise InputError(
            "options: a proposal cannot declare fixtures, since the arm would rely on them unseen. "
            "List them under site.fixtures in cell.toml"
        )
