"""The cell as it is now."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from wallgrasp.wire.base import Input
from wallgrasp.wire.prediction import Answer
from wallgrasp.wire.proposals import Offer
from wallgrasp.wire.runs import Run

MAX_SEED = 2**31 - 1

Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]


class Mode(StrEnum):
    IDLE = "idle"
    PROPOSED = "proposed"
    CHECKING = "checking"
    RUNNING = "running"
    STOPPING = "stopping"
    LATCHED = "latched"


class Latch(Answer):
    """Why nothing may move until an operator resets the cell."""

    cause: Literal["stop", "fault", "interrupted"]
    detail: str
    since: datetime


class SimScene(Input):
    """One of the simulator's scenes. The same suite and seed always give the same scene."""

    suite: Annotated[str, Field(max_length=64)] = "low"
    seed: Seed = 0


class Simulation(Answer):
    suites: list[str]
    scene: SimScene | None
    """The scene last laid."""


class CellState(Answer):
    mode: Mode
    robot: str
    """`sim`, `emulated`, `ur` for the real arm, or `none` for a server that only predicts."""
    model: str
    latch: Latch | None
    locked: str | None
    """Why a real arm may not grasp yet."""
    troubles: list[str]
    """What is wrong with the devices, as last asked: each a cause and its mend."""
    needs_recovery: bool
    """Whether the last Motion left the tool away from park."""
    proposal: Offer | None
    """The proposal that stands now."""
    run: Run | None
    """The run in progress, or else the last one since the server started."""
    simulation: Simulation | None
