"""One RGB-D picture with the camera that took it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Rgb, Transform
from wallgrasp.wire.camera import CameraSpec
from wallgrasp.wire.errors import InputError


@dataclass(frozen=True, eq=False)
class Frame:
    """Depth along the optical axis, and colour aligned to it."""

    depth: NDArray[Any]
    """Rows × columns in units of `camera.depth_scale_m`. Zero, NaN and infinity mean missing."""
    camera: CameraSpec
    color: Rgb | None = None
    """The same view at any resolution."""

    def __post_init__(self) -> None:
        if self.depth.ndim != 2 or self.depth.dtype.kind not in "uif":
            raise InputError(
                f"depth must be one number a pixel, not {self.depth.dtype} of shape "
                f"{self.depth.shape}; a colourised depth picture cannot be used"
            )
        if self.depth.dtype.itemsize == 1:
            raise InputError("depth is an 8-bit picture, too coarse to use; save it with 16 bits")
        height, width = self.depth.shape
        lens = self.camera.intrinsics
        if (width, height) != (lens.width, lens.height):
            raise InputError(
                f"depth is {width} × {height} but the intrinsics are for {lens.width} × "
                f"{lens.height}; send the intrinsics of this picture"
            )
        if self.color is None:
            return
        if self.color.dtype != np.uint8 or self.color.shape[2:] != (3,) or not self.color.size:
            raise InputError(
                f"color must be rows × columns × 3 bytes, not {self.color.dtype} of shape "
                f"{self.color.shape}"
            )
        color_height, color_width = self.color.shape[:2]
        if abs(color_width * height / (color_height * width) - 1) > 0.02:
            raise InputError(
                f"color is {color_width} × {color_height} and depth {width} × {height}, so they "
                "are not the same view; align depth to colour, or leave colour out"
            )

    @property
    def camera_to_workspace(self) -> Transform:
        return np.array(self.camera.camera_to_workspace)
