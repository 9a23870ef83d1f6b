"""Between a camera's pixels and points on a plane."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from wallgrasp.geometry.arrays import Mask, Points, Transform, Vector
from wallgrasp.wire.camera import Intrinsics


def distortion(lens: Intrinsics) -> Vector:
    return np.array(lens.distortion or (0.0,) * 4)


def at_level(points_m: ArrayLike, z_m: float = 0.0) -> Points:
    """(x, y) points as (x, y, z)."""
    return np.insert(np.asarray(points_m, np.float64), 2, z_m, axis=1)


def project(points_m: Points, lens: Intrinsics, camera_to_workspace: Transform) -> Points:
    """The pixels in which (x, y, z) points appear."""
    in_camera_m = (points_m - camera_to_workspace[:3, 3]) @ camera_to_workspace[:3, :3]
    still = np.zeros(3)
    pixels = cv2.projectPoints(in_camera_m, still, still, lens.matrix, distortion(lens))[0]
    return np.asarray(pixels, np.float64).reshape(-1, 2)


def rays(pixels: Points, lens: Intrinsics, camera_to_workspace: Transform) -> Points:
    """In workspace axes, each as long as one metre of depth."""
    flat = cv2.undistortPoints(pixels[:, None].astype(np.float64), lens.matrix, distortion(lens))
    return np.asarray(at_level(flat.reshape(-1, 2), 1.0) @ camera_to_workspace[:3, :3].T)


def on_table(pixels: Points, lens: Intrinsics, camera_to_workspace: Transform) -> Points:
    """The (x, y) at which each pixel's ray meets z = 0. NaN for one above the horizon."""
    ahead, camera_m = rays(pixels, lens, camera_to_workspace), camera_to_workspace[:3, 3]
    fall = np.where(ahead[:, 2:] < 0, -ahead[:, 2:], np.nan)
    return np.asarray(camera_m[:2] + ahead[:, :2] * camera_m[2] / fall)


def in_picture(pixels: Points, lens: Intrinsics) -> Mask:
    return np.asarray(((pixels >= 0) & (pixels <= (lens.width - 1, lens.height - 1))).all(axis=1))
