"""The record of one approved Motion."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from wallgrasp.geometry.motion import Phase
from wallgrasp.wire.prediction import Answer, ScoredAction
from wallgrasp.wire.proposals import Kind


class RunState(StrEnum):
    RUNNING = "running"
    STOPPING = "stopping"
    GRASPED = "grasped"
    PUSHED = "pushed"
    DONE = "done"
    STOPPED = "stopped"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class ApprovedAction(ScoredAction):
    expect: Literal["grasp", "push"]


class Run(Answer):
    id: str
    state: RunState
    """`running` or `stopping` until the arm is parked or still."""
    detail: str | None = None
    """Why it stopped, failed or was interrupted."""
    phase: Phase | None = None
    """The phase that it is in, or ended in."""
    kind: Kind
    proposal_id: str
    approved_by: str
    robot: str
    action: ApprovedAction | None
    model: str | None
    started_at: datetime
    ended_at: datetime | None = None
    """Null while it runs, and for an interrupted run, whose end nobody saw."""
