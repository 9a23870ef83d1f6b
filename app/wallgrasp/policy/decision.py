"""What the planner made of one frame."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wallgrasp.geometry.arrays import Field, Outline
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.poke import Poke
from wallgrasp.geometry.sag import Action
from wallgrasp.guard.bodies import footprint_m
from wallgrasp.perception.scene import Scene
from wallgrasp.policy import reasons
from wallgrasp.policy.attempts import Attempt
from wallgrasp.wire.camera import CameraSpec
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import (
    GoalShape,
    Prediction,
    RejectedAction,
    SafeAction,
    Status,
    TargetShape,
    WallShape,
    describe_motion,
)


@dataclass(frozen=True, eq=False)
class Choice:
    """A scored action and its Motion."""

    action: Action
    angle_deg: float
    q: float
    motion: Motion
    grasp_chance: float = 0.0
    expects_grasp: bool = False
    """Whether it is meant as a shovel, however often one has missed."""
    expected_m: Outline | None = None
    """Where a poke should leave the target."""


@dataclass(frozen=True, eq=False)
class Goal:
    outline_m: Outline
    displacement: Displacement
    """What takes the target there."""
    to_grasp: bool = False
    """Whether it is only a place at which the target could be grasped."""

    def describe(self) -> GoalShape:
        return GoalShape(
            outline_m=self.outline_m.round(4).tolist(),
            distance_m=round(self.displacement.distance_m, 4),
            turn_deg=round(math.degrees(self.displacement.turn_rad), 1),
            to_grasp=self.to_grasp,
        )


@dataclass(frozen=True, eq=False)
class Verdict:
    status: Status
    reason: str = ""
    """Why there is no action; an action gives its own reason."""
    choices: tuple[Choice, ...] = ()
    """The actions that the guard passed, best first."""
    rejected: tuple[tuple[Choice, str], ...] = ()
    goal: Goal | None = None


class Outcome(NamedTuple):
    """What could be done with one object."""

    verdict: Verdict
    scene: Scene
    q_maps: Field | None
    """None for a poke."""

    @property
    def skill(self) -> Literal["grasp", "poke"]:
        return "poke" if self.q_maps is None else "grasp"


@dataclass(frozen=True, eq=False)
class Decision:
    outcome: Outcome
    camera: CameraSpec
    options: Options
    model: str
    timings_ms: dict[str, float]

    @property
    def verdict(self) -> Verdict:
        return self.outcome.verdict

    @property
    def scene(self) -> Scene:
        return self.outcome.scene

    @property
    def q_maps(self) -> Field | None:
        return self.outcome.q_maps

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def reason(self) -> str:
        if not self.choices:
            return self.verdict.reason
        best, goal = self.choices[0], self.verdict.goal
        if isinstance(best.action, Poke) and goal:
            intent = reasons.for_poke(best.action, goal.displacement, to_grasp=goal.to_grasp)
        else:
            wall = self.scene.wall_ahead(best.action.direction)
            intent = reasons.for_shovel(best.angle_deg, wall, grasps=best.expects_grasp)
        hidden = self.scene.target is not None and self.scene.target.hidden.any()
        return f"{intent} {reasons.HIDDEN}" if hidden else intent

    @property
    def choices(self) -> tuple[Choice, ...]:
        return self.verdict.choices

    @property
    def q_table(self) -> list[list[list[float]]] | None:
        return None if self.q_maps is None else self.q_maps.astype(float).round(3).tolist()

    def attempt(self) -> Attempt:
        """What later decisions should be told, once the best choice has run without grasping."""
        assert self.scene.target is not None, "a choice has a target"
        best = self.choices[0]
        outline_m, poked = self.scene.target.outline_m, isinstance(best.action, Poke)
        return Attempt(best.action, outline_m, best.expects_grasp, poked)

    def prediction(self) -> Prediction:
        safe, target = [self._safe(choice) for choice in self.choices], self.scene.target
        return Prediction(
            status=self.status,
            skill=self.outcome.skill,
            reason=self.reason,
            action=safe[0] if safe else None,
            alternatives=safe[1:],
            rejected=[
                RejectedAction(**self._scored(choice), reason=why)
                for choice, why in self.verdict.rejected
            ],
            target=target
            and TargetShape(
                outline_m=target.outline_m.round(4).tolist(), height_m=round(target.height_m, 4)
            ),
            goal=goal.describe() if (goal := self.verdict.goal) else None,
            angles_deg=list(self.options.angles_deg),
            q_maps=self.q_table if self.options.q_maps else None,
            camera=self.camera,
            model=self.model,
            timings_ms=self.timings_ms,
        )

    def _scored(self, choice: Choice) -> dict[str, float]:
        return {
            "x_m": round(choice.action.x_m, 4),
            "y_m": round(choice.action.y_m, 4),
            "angle_deg": choice.angle_deg,
            "q": round(choice.q, 3),
        }

    def _safe(self, choice: Choice) -> SafeAction:
        expected_m = choice.expected_m
        wall = self.scene.wall_ahead(choice.action.direction) if expected_m is None else None
        return SafeAction(
            **self._scored(choice),
            expect="grasp" if choice.expects_grasp else "push",
            grasp_chance=round(choice.grasp_chance, 2),
            wall=wall
            and WallShape(
                contact_m=wall.contact_m.round(4).tolist(),
                outline_m=self.scene.wall_outline_m(wall).round(4).tolist(),
                gap_m=round(wall.gap_m, 3),
                height_m=round(wall.height_m, 3),
                fixture=wall.fixture,
            ),
            start_m=choice.action.start_m.round(4).tolist(),
            footprint_m=footprint_m(choice.action, self.scene.site.tool).round(4).tolist(),
            expected_outline_m=None if expected_m is None else expected_m.round(4).tolist(),
            motion=describe_motion(choice.motion),
        )
