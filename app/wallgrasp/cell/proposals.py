"""A Proposal: one Motion that an operator may approve once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from wallgrasp.cell.looking import Look
from wallgrasp.geometry.motion import Motion, Step
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.proposals import Kind, Offer
from wallgrasp.wire.runs import ApprovedAction, Run, RunState

DEFAULT_LIFETIME_S = 60.0


@dataclass(frozen=True, eq=False)
class Plan:
    """A guarded Motion."""

    motion: Motion
    reason: str
    """What it will do, for the operator."""
    objection: Callable[[Frame], str | None] | None = None
    """Given a new frame, the reason not to perform it after all. None takes no second look."""
    ending: RunState = RunState.DONE
    """Of a run that reaches the Motion's end without having grasped."""
    way_back: tuple[Step, ...] = ()
    """For a Motion that ends away from park: guarded with it, and kept for a recovery."""

    @classmethod
    def of(cls, look: Look) -> Plan | None:
        if look.prediction.action is None:
            return None
        motion = look.decision.choices[0].motion
        return cls(motion, look.prediction.reason, look.objection, RunState.PUSHED)


@dataclass(frozen=True, eq=False)
class Proposal:
    id: str
    kind: Kind
    plan: Plan | None
    """None when there is nothing safe to do."""
    look: Look | None
    """Only for the kinds that rest on a Prediction."""
    expires_at: datetime
    deadline_s: float
    """`expires_at` on the steady clock, which is the one that counts."""

    def expired(self, now_s: float) -> bool:
        return now_s >= self.deadline_s

    def describe(self, now_s: float) -> Offer:
        return Offer(
            id=self.id,
            kind=self.kind,
            approvable=self.plan is not None,
            expires_at=self.expires_at,
            expires_in_s=max(0, math.ceil(self.deadline_s - now_s)),
        )

    def as_run(self, run_id: str, operator: str, robot: str, now: datetime) -> Run:
        prediction = self.look.prediction if self.look else None
        action = prediction.action if prediction else None
        return Run(
            id=run_id,
            state=RunState.RUNNING,
            kind=self.kind,
            proposal_id=self.id,
            approved_by=operator,
            robot=robot,
            action=ApprovedAction.model_validate(action, from_attributes=True) if action else None,
            model=prediction.model if prediction else None,
            started_at=now,
        )
