"""From all that a decision rests on to a Prediction, and from that to a Plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from wallgrasp.drivers.ur.frames import tcp_pose
from wallgrasp.geometry.arm import Arm, arm_objection
from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.site import Site
from wallgrasp.perception.frame import Frame, GoalPicture
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.decision import Decision
from wallgrasp.policy.planner import Planner
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import MAX_EXCLUDED, ActionSpec, Options, Pick
from wallgrasp.wire.prediction import Prediction
from wallgrasp.wire.runs import RunState

ATTEMPTS_KEPT = 15


@dataclass(frozen=True, eq=False)
class Situation:
    """With the same weights, it always gives the same Prediction."""

    frame: Frame
    options: Options
    site: Site
    arm: Arm | None = None
    attempts: Sequence[Attempt] = ()
    goal: GoalPicture | None = None

    def reach(self, motion: Motion, heights_m: Field) -> str | None:
        arm = self.arm
        if arm is None or arm.park_joints_rad is None:
            return None
        return arm_objection(arm, motion, self.site.tool, arm.park_joints_rad, heights_m)

    def asking(self, name: str, **changes: object) -> Situation:
        """With other options. `name` is what an `InputError` calls them."""
        return replace(self, options=Options.checked(dict(self.options) | changes, name))

    def picking(self, pick: Pick) -> Situation:
        action = None if pick.angle_deg is None else dict(pick)
        return self.asking("the choice", action=action, target_m=(pick.x_m, pick.y_m))

    def without(self, action: ActionSpec) -> Situation:
        exclude = (*self.options.exclude, action)[-MAX_EXCLUDED:]
        return self.asking("options", exclude=exclude, action=None, target_m=self.options.wanted_m)


@dataclass(frozen=True, eq=False)
class Look:
    """A Situation, and what a planner makes of it."""

    planner: Planner
    situation: Situation

    @cached_property
    def decision(self) -> Decision:
        asked = self.situation
        return self.planner.decide(
            asked.frame,
            asked.options,
            asked.site,
            asked.reach,
            attempts=asked.attempts,
            goal=asked.goal,
        )

    @cached_property
    def prediction(self) -> Prediction:
        prediction, arm = self.decision.prediction(), self.situation.arm
        if arm is None or prediction.action is None:
            return prediction
        actions, tool = (prediction.action, *prediction.alternatives), self.situation.site.tool
        poses = (tcp_pose(arm, choice.action.pose(tool)) for choice in self.decision.choices)
        best, *others = (
            action.model_copy(update={"tcp_pose": [round(number, 6) for number in pose]})
            for action, pose in zip(actions, poses, strict=True)
        )
        return prediction.model_copy(update={"action": best, "alternatives": others})

    def objection(self, frame: Frame) -> str | None:
        """Why the action must not run after all, given a later frame."""
        best = self.decision.choices[0]
        return self.planner.recheck(self.decision, best, frame, self.situation.reach)

    def attempts_after(self, ending: RunState) -> tuple[Attempt, ...]:
        """What later looks should know, once the action has run."""
        if ending is not RunState.PUSHED:
            return ()
        return (*self.situation.attempts, self.decision.attempt())[-ATTEMPTS_KEPT:]


def refuse_loosening(options: Options, site: Site) -> None:
    """What the arm takes on trust is declared for the cell, never by a request."""
    if options.apron_m is not None and options.apron_m > site.apron_m:
        raise InputError(
            f"options: apron_m is {options.apron_m:g}, wider than this cell's {site.apron_m:g}; "
            "a proposal may only narrow it. Change site.apron_m in cell.toml"
        )
    if options.fixtures is not None:
        raise InputError(
            "options: a proposal cannot declare fixtures, since the arm would rely on them unseen. "
            "Add them with POST /zones, or under site.fixtures in cell.toml"
        )
