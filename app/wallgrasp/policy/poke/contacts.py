"""Where the shut fingers first touch an outline, along any line."""

import math

import numpy as np

from wallgrasp.geometry.arrays import Outline, Points, Vector
from wallgrasp.geometry.compiled import compiled
from wallgrasp.geometry.tool import Tool
from wallgrasp.perception.scene import distances_behind

_FAR_M = 1.0


def touches_m(outline_m: Outline, through_m: Points, angles_rad: Vector, tool: Tool) -> Points:
    """The fingertips' middle as their pad meets an outline, on each line. NaN for a miss."""
    return _touches_m(
        outline_m, through_m, angles_rad, tool.finger_width_m, tool.finger_thickness_m
    )


@compiled
def _touches_m(
    outline_m: Outline, through_m: Points, angles_rad: Vector, width_m: float, pad_m: float
) -> Points:
    found_m, face_m = np.full(through_m.shape, np.nan), np.empty((3, 2))
    for k in range(len(angles_rad)):
        x, y = math.cos(angles_rad[k]), math.sin(angles_rad[k])
        x_m, y_m = through_m[k, 0] - _FAR_M * x, through_m[k, 1] - _FAR_M * y
        for point in range(3):
            aside_m = (point - 1) * width_m / 2
            face_m[point] = x_m - aside_m * y, y_m + aside_m * x
        free_m = distances_behind(face_m, outline_m, np.array([-x, -y]))
        if free_m[1] < np.inf:
            found_m[k] = x_m + (free_m.min() - pad_m) * x, y_m + (free_m.min() - pad_m) * y
    return found_m
