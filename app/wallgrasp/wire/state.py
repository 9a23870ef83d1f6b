"""The cell as it is now."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from wallgrasp.wire.prediction import Answer
from wallgrasp.wire.proposals import Offer
from wallgrasp.wire.runs import Run
from wallgrasp.wire.simulation import Simulation
from wallgrasp.wire.zones import Zone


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
    zones: list[Zone]
    simulation: Simulation | None


class Holder(Answer):
    """Whose a token is."""

    name: str
    role: Literal["operator", "viewer"]
    """A viewer may look, predict and stop."""
