"""What the planner made of one frame."""

from dataclasses import dataclass

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.sag import Action
from wallgrasp.perception.scene import Scene
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import (
    Prediction,
    RejectedAction,
    SafeAction,
    Status,
    TargetShape,
    describe_motion,
)


@dataclass(frozen=True, eq=False)
class Choice:
    """A scored action and its Motion."""

    action: Action
    angle_index: int
    q: float
    grasp_chance: float
    motion: Motion

    @property
    def expects_grasp(self) -> bool:
        return self.grasp_chance >= 0.5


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
    options: Options
    q_maps: Field
    model: str
    timings_ms: dict[str, float]

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def reason(self) -> str:
        return self._reason(self.choices[0] if self.choices else None)

    @property
    def choices(self) -> tuple[Choice, ...]:
        return self.verdict.choices

    @property
    def angles_deg(self) -> tuple[float, ...]:
        return self.options.angles_deg

    def prediction(self, skip: int = 0) -> Prediction:
        """The answer for a caller, leaving out the first `skip` choices."""
        if skip and skip >= len(self.choices):
            raise IndexError(f"cannot skip {skip} of {len(self.choices)} choices")
        choices, target = self.choices[skip:], self.scene.target
        safe = [self._safe(choice) for choice in choices]
        return Prediction(
            status=self.status,
            reason=self._reason(choices[0] if choices else None),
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
            q_maps=self.q_maps.astype(float).round(3).tolist() if self.options.q_maps else None,
            model=self.model,
            timings_ms=self.timings_ms,
        )

    def _reason(self, choice: Choice | None) -> str:
        if choice is None:
            return self.verdict.reason
        towards = f"towards {self.angles_deg[choice.angle_index]:g}°"
        if choice.expects_grasp:
            return f"Shovel the object {towards} against the wall, and grasp it."
        return f"Push the object {towards}, to where a later shovel can grasp it."

    def _scored(self, choice: Choice) -> dict[str, float]:
        return {
            "x_m": round(choice.action.x_m, 4),
            "y_m": round(choice.action.y_m, 4),
            "angle_deg": self.angles_deg[choice.angle_index],
            "q": round(choice.q, 3),
        }

    def _safe(self, choice: Choice) -> SafeAction:
        return SafeAction(
            **self._scored(choice),
            expect="grasp" if choice.expects_grasp else "push",
            start_m=choice.action.start_m.round(4).tolist(),
            motion=describe_motion(choice.motion),
        )
