"""camera.json: how to turn a depth picture into points in the workspace."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from wallgrasp.wire.base import Input

MAX_PIXELS = 4096 * 3072
MAX_SIDE = 8192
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
    width: Annotated[int, Field(ge=32, le=MAX_SIDE)]
    height: Annotated[int, Field(ge=32, le=MAX_SIDE)]
    distortion: tuple[Annotated[float, Field(ge=-100, le=100)], ...] | None = None
    """OpenCV's coefficients: k1, k2, p1, p2 and optionally k3, or those and k4 to k6."""

    @model_validator(mode="after")
    def _is_a_camera(self) -> Self:
        if self.width * self.height > MAX_PIXELS:
            raise ValueError(
                f"{self.width} × {self.height} is over the limit of {MAX_PIXELS:,} pixels"
            )
        if self._is_centred_for_another_size():
            raise ValueError(
                f"cx, cy ({self.cx:g}, {self.cy:g}) is far from the middle of {self.width} × "
                f"{self.height}; are these the intrinsics of another resolution?"
            )
        if self.distortion and len(self.distortion) not in (4, 5, 8):
            raise ValueError(f"distortion has {len(self.distortion)} numbers; give 4, 5 or 8")
        return self

    def _is_centred_for_another_size(self) -> bool:
        """A crop moves the centre too, but seldom to the middle of a picture of a usual shape."""
        off_centre = max(abs(self.cx / self.width - 0.5), abs(self.cy / self.height - 0.5))
        shapes = 4 / 3, 16 / 9, self.width / self.height
        return off_centre >= 0.25 or (
            off_centre > 0.075
            and any(abs(self.cx / self.cy / shape - 1) < 0.06 for shape in shapes)
        )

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
            f"the camera is over {MAX_CAMERA_DISTANCE_M:g} m away; "
            "is the pose in millimetres or centimetres?"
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
            "is the pose inverted (workspace_to_camera), or in other axes?"
        )
    return rows


def _is_not_fit(given: object) -> object:
    if isinstance(given, str) and given == "fit":
        raise ValueError('"fit" is only for uploaded frames; a cell needs a measured 4 × 4 pose')
    return given


CameraPose = Annotated[
    Matrix, BeforeValidator(_is_not_fit), AfterValidator(_rigid_and_above_the_table)
]
DepthScale = Annotated[float, Field(ge=1e-6, le=1)]


class CameraSpec(Input):
    """A camera's lens, depth unit and pose."""

    intrinsics: Intrinsics
    depth_scale_m: DepthScale
    """Metres in one unit of the depth picture: 0.001 for millimetres."""
    camera_to_workspace: CameraPose
    """Takes optical axes (x right, y down, z forward) to the workspace, in metres."""


class UploadedCamera(Input):
    """A CameraSpec as a caller may send it, with the lens or the pose still to be found."""

    intrinsics: Intrinsics | None = None
    """Left out when a ROS camera_info comes with it."""
    depth_scale_m: DepthScale
    camera_to_workspace: Annotated[
        Annotated[CameraPose, Tag("matrix")] | Annotated[Literal["fit"], Tag("word")],
        # Without this, a fault in a matrix would also be reported as its not being "fit".
        Discriminator(lambda given: "word" if isinstance(given, str) else "matrix"),
    ]
    """With "fit", the pose is found from the table in the depth picture."""
