"""The guided calibration, as the API shows it and is told it."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from wallgrasp.wire.base import Input
from wallgrasp.wire.calibration import Binding, Calibration, Figure, Payload, Spot
from wallgrasp.wire.options import Apron, Point
from wallgrasp.wire.prediction import Answer


class Stage(StrEnum):
    """In order. Each rests on those before it."""

    PAYLOAD = "payload"
    FINGERTIP = "fingertip"
    TABLE = "table"
    BOARD = "board"
    STATIONS = "stations"
    CAMERA = "camera"
    APRON = "apron"


class StageReport(Answer):
    state: Literal["waiting", "open", "refused", "done"]
    """`waiting` for an earlier stage, or `open` for its own data."""
    reason: str | None = None
    """Why its data was refused, and the mend."""
    figures: tuple[Figure, ...] = ()


class DraftReport(Answer):
    """A calibration in progress. Nothing moves by it until it is saved."""

    binding: Binding
    payload: Payload | None
    taught: dict[Spot, float | None]
    """The poses recorded, each with its distance from the fit in millimetres, once there is one."""
    apron_m: float | None
    stages: dict[Stage, StageReport]


class Progress(Answer):
    status: Literal["uncalibrated", "in_progress", "untested", "ready"]
    """`uncalibrated` also where the saved calibration is not for this cell."""
    rehearsal: bool
    saved: Calibration | None
    draft: DraftReport | None
    test_point_m: Point | None
    """Of the touch test last proposed."""
    awaits_verdict: bool
    """Whether that test has run to its end, and nobody has judged it."""
    true_miss_m: float | None
    """In a rehearsal, what the operator would then see: how far the fingertip is to one side."""


class Beginning(Input):
    keep_arm: bool = False
    """Keep the saved payload, fingertip, table and stations, and find only the camera again."""


class ApronConfirmation(Input):
    apron_m: Apron
    """How far around the workspace the operator has seen that the table is clear."""


Share = Annotated[float, Field(ge=0, le=1)]


class Click(Input):
    """A place in the camera's picture, as shares of its width and height from the top left."""

    right: Share
    down: Share


class Verdict(Input):
    passed: Annotated[bool, Field(strict=True)]
    """Whether the operator saw the fingertip stop over the point."""


class Handiwork(Input):
    """What the emulated cell's stand-in for a person does."""

    do: Spot | Literal["lay_board", "bump_camera"]
    """A spot guides the arm there."""
