"""The calibration file: what was measured, and on which robot, camera and tool."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from wallgrasp.geometry.tool import Tool
from wallgrasp.wire.base import Input
from wallgrasp.wire.camera import CameraSpec, Matrix
from wallgrasp.wire.options import Apron, Point

FORMAT = 1


def _is_rigid(rows: Matrix) -> Matrix:
    matrix = np.array(rows)
    rotation = matrix[:3, :3]
    if not (
        np.abs(matrix).max() < 10
        and np.allclose(matrix[3], (0, 0, 0, 1))
        and np.allclose(rotation.T @ rotation, np.eye(3), atol=1e-5)
        and np.linalg.det(rotation) > 0
    ):
        raise ValueError("this is not a rigid transform in metres")
    return rows


Rigid = Annotated[Matrix, AfterValidator(_is_rigid)]
Offset = Annotated[float, Field(ge=-0.3, le=0.3)]


class Spot(StrEnum):
    """Where the arm is guided by hand, in order."""

    TIP_1 = "tip_1"
    TIP_2 = "tip_2"
    TIP_3 = "tip_3"
    TIP_4 = "tip_4"
    TIP_5 = "tip_5"
    TABLE_1 = "table_1"
    TABLE_2 = "table_2"
    TABLE_3 = "table_3"
    TABLE_4 = "table_4"
    BOARD_A = "board_a"
    BOARD_B = "board_b"
    BOARD_C = "board_c"
    BOARD_D = "board_d"
    DROP_OFF = "drop_off"
    PARK = "park"


TIP_SPOTS, TABLE_SPOTS, BOARD_SPOTS = (
    tuple(spot for spot in Spot if spot.startswith(group)) for group in ("tip", "table", "board")
)
STATION_SPOTS = Spot.DROP_OFF, Spot.PARK


class TaughtPose(Input):
    flange_to_base: Rigid
    joints_rad: tuple[float, float, float, float, float, float]


class Payload(Input):
    """All that the flange carries, without an object."""

    mass_kg: Annotated[float, Field(ge=0.1, le=10)]
    centre_m: tuple[Offset, Offset, Annotated[float, Field(ge=0.005, le=0.3)]]
    """Of gravity, in the flange's frame."""


class Binding(Input):
    """A calibration holds for these alone."""

    rehearsal: bool
    arm_model: str
    arm_serial: str
    camera_serial: str
    tool: Tool


class Marker(Input):
    id: int
    corners_m: tuple[Point, Point, Point, Point]
    """Where they appear on the table."""


class Landmarks(Input):
    """What every look is compared with."""

    markers: Annotated[tuple[Marker, ...], Field(min_length=1)]
    table_rise_m: tuple[float, float, float, float]
    """The table's height by the depth picture, at the workspace's corners."""


class Figure(Input):
    """One measured result, for people to read."""

    label: str
    value: float
    unit: Literal["mm", "°", "%", "kg"]


class TouchTest(Input):
    """A touch test that an operator watched and passed."""

    run_id: str
    point_m: Point
    passed_by: str
    passed_at: datetime


class Calibration(Input):
    format: Literal[1] = 1
    saved_at: datetime
    binding: Binding
    payload: Payload
    tool_to_flange: Rigid
    workspace_to_base: Rigid
    camera: CameraSpec
    landmarks: Landmarks
    apron_m: Apron
    poses: dict[Spot, TaughtPose]
    """As taught. They let the camera be calibrated again without teaching the rest."""
    figures: tuple[Figure, ...]
    touch_test: TouchTest | None = None

    @model_validator(mode="after")
    def _has_every_pose(self) -> Self:
        if missing := [spot for spot in Spot if spot not in self.poses]:
            raise ValueError(f"poses lacks {', '.join(missing)}")
        return self
