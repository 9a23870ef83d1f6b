"""The record of one approved Motion."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from statistics import median
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field

from wallgrasp.geometry.motion import Phase
from wallgrasp.wire.base import Input
from wallgrasp.wire.prediction import Answer, ScoredAction
from wallgrasp.wire.proposals import Kind

MAX_PAGE = 500
SUMMARISED = 1000


class RunState(StrEnum):
    RUNNING = "running"
    STOPPING = "stopping"
    GRASPED = "grasped"
    PUSHED = "pushed"
    DONE = "done"
    STOPPED = "stopped"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


COMPLETED = frozenset({RunState.GRASPED, RunState.PUSHED, RunState.DONE})
UNDER_WAY = frozenset({RunState.RUNNING, RunState.STOPPING})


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

    @property
    def duration_s(self) -> float | None:
        ended = self.ended_at
        return round((ended - self.started_at).total_seconds(), 3) if ended else None

    @property
    def succeeded(self) -> bool:
        missed = self.state is RunState.PUSHED and self.action and self.action.expect == "grasp"
        return self.state in COMPLETED and not missed


class RunFilter(Input):
    state: RunState | None = None
    kind: Kind | None = None
    approved_by: Annotated[str, Field(max_length=64)] | None = None
    robot: Literal["sim", "emulated", "ur"] | None = None
    since: AwareDatetime | None = None
    """Started at or after this."""
    until: AwareDatetime | None = None
    """Started before this."""


class RunPage(RunFilter):
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 50
    before: str | None = None
    """The last id of the page before."""


class RunSummary(Answer):
    runs: int
    """How many ended runs these figures cover."""
    states: dict[RunState, int]
    success_rate: float | None
    """The share that reached their end, less the shovels that were expected to grasp and missed."""
    cycle_time_s: float | None
    """The median of those that reached their end."""

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Self:
        ended = [run for run in runs if run.state not in UNDER_WAY]
        cycles_s = [run.duration_s or 0.0 for run in ended if run.state in COMPLETED]
        return cls(
            runs=len(ended),
            states=Counter(run.state for run in ended),
            success_rate=sum(run.succeeded for run in ended) / len(ended) if ended else None,
            cycle_time_s=median(cycles_s) if cycles_s else None,
        )
