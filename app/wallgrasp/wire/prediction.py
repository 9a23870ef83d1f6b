"""The answer to "what would you do here?". Every position is in the workspace's frame."""

from enum import StrEnum
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from wallgrasp.geometry.motion import Activate, Grip, Motion, Move, Phase, Push, Shift, Shut, Step
from wallgrasp.wire.camera import CameraSpec


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Status(StrEnum):
    OK = "ok"
    AT_GOAL = "at_goal"
    NO_TARGET = "no_target"
    NO_WALL = "no_wall"
    NO_SAFE_ACTION = "no_safe_action"


class MotionStep(Answer):
    """One step of the tool."""

    kind: Literal["move", "push", "open", "close", "shut", "activate"]
    phase: Phase
    when: Literal["always", "held", "empty"]
    """After the `always` steps come either the `held` or the `empty` ones."""
    tool_to_workspace: list[list[float]] | None = None
    """Where a move or push goes, unless it has `shift_m`."""
    shift_m: list[float] | None = None
    """How far it goes from wherever the step before ended."""
    speed_m_s: float | None = None
    force_limit_n: float | None = None
    contact_within_m: float | None = None
    """If set, a push must end in contact, no further than this from where it goes."""

    def to_step(self) -> Step:
        if self.kind == "activate":
            return Activate(self.phase)
        if self.kind == "shut":
            return Shut(self.phase)
        if self.speed_m_s is None or self.force_limit_n is None:
            return Grip(self.phase, close=self.kind == "close")
        to = Shift(np.array(self.shift_m)) if self.shift_m else np.array(self.tool_to_workspace)
        if self.kind == "move":
            return Move(self.phase, to, self.speed_m_s, self.force_limit_n)
        return Push(self.phase, to, self.speed_m_s, self.force_limit_n, self.contact_within_m)


def describe_motion(motion: Motion) -> list[MotionStep]:
    return [
        *(_describe_step(step, "always") for step in motion.steps),
        *(_describe_step(step, "held") for step in motion.if_held),
        *(_describe_step(step, "empty") for step in motion.if_empty),
    ]


def _describe_step(step: Step, when: Literal["always", "held", "empty"]) -> MotionStep:
    if isinstance(step, Activate):
        return MotionStep(kind="activate", phase=step.phase, when=when)
    if isinstance(step, Shut):
        return MotionStep(kind="shut", phase=step.phase, when=when)
    if isinstance(step, Grip):
        return MotionStep(kind="close" if step.close else "open", phase=step.phase, when=when)
    return MotionStep(
        kind="push" if isinstance(step, Push) else "move",
        phase=step.phase,
        when=when,
        tool_to_workspace=None if isinstance(step.to, Shift) else step.to.round(6).tolist(),
        shift_m=step.to.by_m.round(6).tolist() if isinstance(step.to, Shift) else None,
        speed_m_s=step.speed_m_s,
        force_limit_n=step.force_limit_n,
        contact_within_m=step.contact_within_m if isinstance(step, Push) else None,
    )


class ScoredAction(Answer):
    x_m: float
    y_m: float
    """Where the lower fingertip's slide ends; for a poke, the middle of the shut fingertips."""
    angle_deg: float
    q: float
    """The discounted chance of a grasp: near 1 for a grasp now, lower for each push first.

    For a poke, 0.8 to the power of the pokes that are expected after it.
    """


class WallShape(Answer):
    """What an action counts on to hold the object. A camera cannot tell if it is fixed."""

    contact_m: tuple[float, float]
    """About where the object will meet it."""
    outline_m: list[tuple[float, float]]
    """All that stands in one piece with that point."""
    gap_m: float
    """How far the object has to slide to get there."""
    height_m: float
    fixture: str | None
    """The listed fixture's name, or its number in the list; null for something only seen."""


class SafeAction(ScoredAction):
    """An action that the guard has passed."""

    expect: Literal["grasp", "push"]
    grasp_chance: float
    """That this very action grasps."""
    wall: WallShape | None
    """Null for a poke, and for a push with no wall straight ahead, which lines the object up."""
    start_m: tuple[float, float]
    """Where the fingertip comes down."""
    footprint_m: list[tuple[float, float]]
    """The outline of the whole tool from above, as it comes down."""
    expected_outline_m: list[tuple[float, float]] | None = None
    """Where a poke is expected to leave the target."""
    motion: list[MotionStep]
    tcp_pose: list[float] | None = None
    """The UR pose at the action point, when a cell with an arm looks with its own camera."""


class RejectedAction(ScoredAction):
    """An action that scored well and that the guard refused."""

    reason: str


class TargetShape(Answer):
    outline_m: list[tuple[float, float]]
    height_m: float


class GoalShape(Answer):
    outline_m: list[tuple[float, float]]
    """Pass it back as `goal.outline_m` to keep to the same goal after a poke."""
    distance_m: float
    turn_deg: float
    """How far the target still has to slide, and to turn anticlockwise."""
    to_grasp: bool
    """Whether it is only a place at which the target could be grasped."""


class Pictures(Answer):
    """Data URLs."""

    camera: str
    """The frame's colour, or else its depth in grey."""
    height_map: str
    """From above, x to the right and y up. Lighter is higher, and hatching was not seen."""
    extent_m: tuple[float, float]
    """The least and the greatest x, and y, of `height_map`."""


class Prediction(Answer):
    status: Status
    skill: Literal["grasp", "poke"] = "grasp"
    """`poke` also where a grasp was asked for, and the object must be poked free first."""
    reason: str
    action: SafeAction | None
    """Null unless the status is `ok`."""
    alternatives: list[SafeAction]
    rejected: list[RejectedAction]
    target: TargetShape | None
    """Null only for `no_target`."""
    goal: GoalShape | None = None
    """Where pokes are taking the target."""
    angles_deg: list[float]
    q_maps: list[list[list[float]]] | None
    """`[k][row][col]` scores x = (col + 0.5) cm, y = (row + 0.5) cm at `angles_deg[k]`.

    Null for a poke.
    """
    camera: CameraSpec
    """The frame's, with the pose that was found if it was to be fitted."""
    pictures: Pictures | None = None
    """Only for `?pictures=true`."""
    model: str
    timings_ms: dict[str, float]
