"""A robust fit of a nearly level plane: the table, or an object's top."""

from dataclasses import dataclass

import numpy as np

from wallgrasp.geometry.arrays import Field, Points, Vector
from wallgrasp.geometry.compiled import compiled

_LEAST_SPREAD_M = 0.0003


@dataclass(frozen=True, eq=False)
class Plane:
    height_m: float
    """At x = y = 0."""
    slope_x: float
    slope_y: float
    spread_m: float
    """A robust standard deviation of the samples about the plane."""
    residuals_m: Vector

    def over(self, x_m: Vector, y_m: Vector) -> Field:
        """Its height on a grid with these columns and rows."""
        along_x = (self.height_m + self.slope_x * x_m).astype(np.float32)
        return along_x + (self.slope_y * y_m).astype(np.float32)[:, None]


def fit_plane(points_m: Points, heights_m: Field) -> Plane:
    """Least squares on the samples near the majority's plane. Centre the points on about (0, 0)."""
    residuals_m = heights_m.astype(np.float64) - _middle(heights_m)
    for _ in range(2):
        moments = _moments(points_m, heights_m, residuals_m, 2.5 * _spread(residuals_m))
        # The ridge keeps a slope small when the samples are a narrow strip.
        plane = np.linalg.solve(moments[:, :3] + np.diag([1e-6, 1e-3, 1e-3]), moments[:, 3])
        residuals_m = heights_m - plane[0] - points_m @ plane[1:]
    return Plane(plane[0], plane[1], plane[2], _spread(residuals_m), residuals_m)


@compiled
def _moments(points_m: Points, heights_m: Field, residuals_m: Vector, limit_m: float) -> Points:
    moments = np.zeros((3, 4))
    for k in range(len(heights_m)):
        if abs(residuals_m[k]) <= limit_m:
            terms = 1.0, points_m[k, 0], points_m[k, 1], np.float64(heights_m[k])
            for row in range(3):
                for column in range(4):
                    moments[row, column] += terms[row] * terms[column]
    return moments


def _middle(values: Field | Vector) -> float:
    return float(np.partition(values, len(values) // 2)[len(values) // 2])


def _spread(residuals_m: Vector) -> float:
    return max(1.48 * _middle(np.abs(residuals_m)), _LEAST_SPREAD_M)
