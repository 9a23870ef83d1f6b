"""Measures and moves of convex outlines."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Outline, Vector


class Displacement(NamedTuple):
    """A slide of an outline's centroid, and a turn about it, anticlockwise."""

    x_m: float
    y_m: float
    turn_rad: float

    @property
    def distance_m(self) -> float:
        return math.hypot(self.x_m, self.y_m)

    def applied_to(self, outline_m: Outline) -> Outline:
        centre_m = centroid_m(outline_m)
        return turned(outline_m - centre_m, self.turn_rad) + centre_m + (self.x_m, self.y_m)


def turned(outline_m: Outline, yaw_rad: float) -> Outline:
    """About the origin."""
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return np.asarray(outline_m @ np.array([[cos, sin], [-sin, cos]]))


def centroid_m(outline_m: Outline) -> Vector:
    moments = cv2.moments(outline_m.astype(np.float32))
    return np.array([moments[name] / moments["m00"] for name in ("m10", "m01")])


def evened(outline_m: Outline, corners: int) -> Outline:
    """The same outline, through this many evenly spaced points."""
    ring_m = np.vstack([outline_m, outline_m[:1]])
    along_m = np.cumulative_sum(np.hypot(*np.diff(ring_m, axis=0).T), include_initial=True)
    wanted_m = np.arange(corners) * along_m[-1] / corners
    return np.column_stack([np.interp(wanted_m, along_m, axis_m) for axis_m in ring_m.T])
