"""What the planner made of one frame."""

from dataclasses import dataclass
from typing import cast

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.sag import Action
from wallgrasp.guard.bodies import footprint_m
from wallgrasp.perception.scene import Scene
from wallgrasp.policy.attempts import Attempt
from wallgrasp.wire.camera import CameraSpec
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import (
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
    angle_index: int
    q: float
    grasp_chance: float
    expects_grasp: bool
    """Whether it is meant as a shovel, however often one has missed."""
    motion: Motion


@dataclass(frozen=True, eq=False)
class Verdict:
    status: Status
    reason: str = ""
    """Why there is no action; an action gives its own reason."""
    choices: tuple[Choice, ...] = ()
    """The actions that the guard passed, best first."""
    rejected: tuple[tuple[Choice, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Decision:
    verdict: Verdict
    scene: Scene
    camera: CameraSpec
    options: Options
    q_maps: Field
    model: str
    timings_ms: dict[str, float]

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def reason(self) -> str:
        if not self.choices:
            return self.verdict.reason
        hidden = self.scene.target is not None and self.scene.target.hidden.any()
        caution = " Part of its top is hidden: check that nothing lies there." if hidden else ""
        return self._intent(self.choices[0]) + caution

    @property
    def choices(self) -> tuple[Choice, ...]:
        return self.verdict.choices

    @property
    def angles_deg(self) -> tuple[float, ...]:
        return self.options.angles_deg

    @property
    def q_table(self) -> list[list[list[float]]]:
        return cast(list[list[list[float]]], self.q_maps.astype(float).round(3).tolist())

    def attempt(self) -> Attempt:
        """What later decisions should be told, once the best choice has run without grasping."""
        assert self.scene.target is not None, "a choice has a target"
        best = self.choices[0]
        return Attempt(best.action, self.scene.target.outline_m, best.expects_grasp)

    def prediction(self) -> Prediction:
        safe, target = [self._safe(choice) for choice in self.choices], self.scene.target
        return Prediction(
            status=self.status,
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
            angles_deg=list(self.angles_deg),
            q_maps=self.q_table if self.options.q_maps else None,
            camera=self.camera,
            model=self.model,
            timings_ms=self.timings_ms,
        )

    def _intent(self, choice: Choice) -> str:
        towards = f"towards {self.angles_deg[choice.angle_index]:g}°"
        if (wall := self.scene.wall_ahead(choice.action.direction)) is None:
            return f"Push the object {towards}, to line it up with a wall."
        x_m, y_m = wall.contact_m
        named = (
            f"fixture {wall.fixture}"
            if wall.fixture
            else f"the {wall.height_m * 100:.1f} cm high wall at ({x_m:.2f}, {y_m:.2f}) m"
        )
        if choice.expects_grasp:
            return f"Shovel the object {towards} against {named}, and grasp it."
        return f"Push the object {towards}, for a later shovel against {named}."

    def _scored(self, choice: Choice) -> dict[str, float]:
        return {
            "x_m": round(choice.action.x_m, 4),
            "y_m": round(choice.action.y_m, 4),
            "angle_deg": self.angles_deg[choice.angle_index],
            "q": round(choice.q, 3),
        }

    def _safe(self, choice: Choice) -> SafeAction:
        wall = self.scene.wall_ahead(choice.action.direction)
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
            motion=describe_motion(choice.motion),
        )
