"""One RGB-D picture with the camera that took it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Rgb, Transform
from wallgrasp.wire.camera import CameraSpec, Intrinsics
from wallgrasp.wire.errors import InputError

EIGHT_BITS = "depth is an 8-bit picture, too coarse to use; save it with 16 bits"


@dataclass(frozen=True, eq=False)
class Frame:
    """Depth along the optical axis, and colour aligned to it."""

    depth: NDArray[Any]
    """Rows × columns in units of `camera.depth_scale_m`. `in_metres` says what is missing."""
    camera: CameraSpec
    color: Rgb | None = None
    """The same view at any resolution. Grey and RGBA are made RGB."""

    def __post_init__(self) -> None:
        depth = self.depth[..., 0] if self.depth.shape[2:] == (1,) else self.depth
        if depth.ndim != 2 or depth.dtype.kind not in "uif":
            raise InputError(
                f"depth must be one number a pixel, not {depth.dtype} of shape "
                f"{depth.shape}; a colourised depth picture cannot be used"
            )
        if depth.dtype.itemsize == 1:
            raise InputError(EIGHT_BITS)
        require_size(depth, self.camera.intrinsics)
        # OpenCV and the compiled loops take only the native byte order.
        object.__setattr__(self, "depth", depth.astype(depth.dtype.newbyteorder("="), copy=False))
        if self.color is None:
            return
        object.__setattr__(self, "color", as_rgb(self.color))
        height, width = depth.shape
        color_height, color_width = self.color.shape[:2]
        if abs(color_width * height / (color_height * width) - 1) > 0.02:
            raise InputError(
                f"color is {color_width} × {color_height} and depth {width} × {height}, so they "
                "are not the same view; align depth to colour, or leave colour out"
            )

    @property
    def camera_to_workspace(self) -> Transform:
        return np.array(self.camera.camera_to_workspace)


def require_size(depth: NDArray[Any], lens: Intrinsics) -> None:
    height, width = depth.shape
    if (width, height) != (lens.width, lens.height):
        raise InputError(
            f"depth is {width} × {height} but the intrinsics are for {lens.width} × "
            f"{lens.height}; send the intrinsics of this picture"
        )


def as_rgb(color: NDArray[Any]) -> Rgb:
    channels = color[..., None] if color.ndim == 2 else color
    if color.dtype != np.uint8 or channels.shape[2:] not in ((1,), (3,), (4,)) or not color.size:
        raise InputError(
            f"color must be rows × columns of grey, RGB or RGBA bytes, not {color.dtype} of shape "
            f"{color.shape}"
        )
    return channels.repeat(3, axis=2) if channels.shape[2] == 1 else channels[..., :3]


@dataclass(frozen=True, eq=False)
class GoalPicture:
    """How the table should look, through the camera of the frame that it goes with."""

    depth: NDArray[Any]
    color: Rgb | None = None

    def seen_by(self, camera: CameraSpec) -> Frame:
        lens, (height, width) = camera.intrinsics, self.depth.shape
        if (width, height) != (lens.width, lens.height):
            raise InputError(
                f"it is {width} × {height} and the frame {lens.width} × {lens.height}; take it "
                "with the same camera"
            )
        return Frame(self.depth, camera, self.color)
