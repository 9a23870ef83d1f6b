"""camera.json: how to turn a depth picture into points in the workspace."""

from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from wallgrasp.wire.base import Input

MAX_PIXELS = 4096 * 3072
MAX_CAMERA_DISTANCE_M = 5.0
ROTATION_TOLERANCE = 0.01

Row = tuple[float, float, float, float]
Matrix = tuple[Row, Row, Row, Row]


class Intrinsics(Input):
    """The pinhole model of the depth picture, in pixels."""

    fx: Annotated[float, Field(ge=20, le=50_000)]
    fy: Annotated[float, Field(ge=20, le=50_000)]
    cx: float
    cy: float
    width: Annotated[int, Field(ge=32, le=8192)]
    height: Annotated[int, Field(ge=32, le=8192)]
    distortion: tuple[Annotated[float, Field(ge=-100, le=100)], ...] | None = None
    """OpenCV's coefficients: k1, k2, p1, p2 and optionally k3, or those and k4 to k6."""

    @model_validator(mode="after")
    def _is_a_camera(self) -> Self:
        if self.width * self.height > MAX_PIXELS:
            raise ValueError(
                f"{self.width} × {self.height} is over the limit of {MAX_PIXELS:,} pixels"
            )
        if not (0.25 < self.cx / self.width < 0.75 and 0.25 < self.cy / self.height < 0.75):
            raise ValueError(
                f"cx, cy ({self.cx:g}, {self.cy:g}) is far from the middle of {self.width} × "
                f"{self.height}; are these the intrinsics of another resolution?"
            )
        if self.distortion and len(self.distortion) not in (4, 5, 8):
            raise ValueError(f"distortion has {len(self.distortion)} numbers; give 4, 5 or 8")
        return self

    @property
    def matrix(self) -> np.typing.NDArray[np.float64]:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])


def _rigid_and_above_the_table(rows: Matrix) -> Matrix:
    matrix = np.array(rows)
    rotation, position_m = matrix[:3, :3], matrix[:3, 3]
    if not np.allclose(matrix[3], (0, 0, 0, 1), atol=1e-6):
        raise ValueError("the last row must be 0, 0, 0, 1; is the matrix transposed?")
    if np.abs(position_m).max() > MAX_CAMERA_DISTANCE_M:
        raise ValueError(
            f"the camera is over {MAX_CAMERA_DISTANCE_M:g} m away; is the pose in millimetres?"
        )
    if (
        np.abs(rotation).max() > 1 + ROTATION_TOLERANCE
        or not np.allclose(rotation.T @ rotation, np.eye(3), atol=ROTATION_TOLERANCE)
        or np.linalg.det(rotation) < 0
    ):
        raise ValueError("the upper left 3 × 3 is not a rotation; is an axis scaled or mirrored?")
    if position_m[2] < 0.05 or rotation[2, 2] > 0:
        raise ValueError(
            "the camera must be above the table and look down, with z forward; "
            "is this workspace_to_camera, or in other axes?"
        )
    return rows


CameraPose = Annotated[Matrix, AfterValidator(_rigid_and_above_the_table)]


class CameraSpec(Input):
    """A camera's lens, depth unit and pose."""

    intrinsics: Intrinsics
    depth_scale_m: Annotated[float, Field(ge=1e-6, le=1)]
    """Metres in one unit of the depth picture: 0.001 for millimetres."""
    camera_to_workspace: CameraPose
    """Takes optical axes (x right, y down, z forward) to the workspace, in metres."""
