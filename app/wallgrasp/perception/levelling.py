"""`"camera_to_workspace": "fit"`: a pose from the table in one depth picture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Points, Transform
from wallgrasp.geometry.grid import CENTRE_M
from wallgrasp.perception.depth import SCALE_HINT, in_metres
from wallgrasp.perception.surfaces import (
    FLOOR_BELOW_M,
    ON_SURFACE_M,
    Surface,
    largest_surface,
    refined,
)
from wallgrasp.wire.camera import Intrinsics
from wallgrasp.wire.errors import InputError

RANGE_M = (0.25, 2.5)
"""How far the camera may be from where it looks."""
STEEPEST_RAD = math.radians(70)
LEAST_BARE = 0.15

_SAMPLES = 8000
_SURFACES = 6
_REACH_M = 0.3
"""A surface is judged this far around the workspace's centre, so past the largest object."""


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A surface, and what the camera's rays meet where they cross it around the workspace."""

    surface: Surface
    bare: float
    """The share that end on it."""
    beneath: float
    """The share that end a little way under it, as around a box top."""
    past: float
    """The share that go on to the floor."""
    towering: float
    """The share that end as far above it as a table is above the floor."""

    @property
    def could_be_a_table(self) -> bool:
        return (
            self.bare > LEAST_BARE
            and self.beneath < 0.05
            and self.past < 0.7
            and self.towering < 0.3
        )

    @property
    def faces_up(self) -> bool:
        """As a table does for an upright camera. A wall faces sideways or down the picture."""
        right, down, _ = self.surface.normal
        return bool(math.hypot(right, down) < 0.25 or -down > abs(right))


def fit_pose(depth: NDArray[Any], lens: Intrinsics, scale_m: float) -> Transform:
    """z = 0 on the table, the centre on the optical axis, and x toward the picture's right."""
    points_m = _points_m(depth, lens, scale_m)
    if len(points_m) < 0.05 * _SAMPLES:
        raise _cannot("the picture has almost no valid depth", "Check the camera and depth_scale_m")
    away_m = float(np.median(points_m[:, 2]))
    if not RANGE_M[0] < away_m < RANGE_M[1]:
        raise _cannot(
            f"the scene is {away_m:.3g} m away, not {RANGE_M[0]:g} to {RANGE_M[1]:g}; {SCALE_HINT}",
            "Mend that or move the camera",
        )
    judged = (_judged(surface, points_m) for surface in _surfaces(points_m))
    tables = [each for each in judged if each and each.could_be_a_table]
    if not tables:
        raise _cannot(
            "no bare, flat surface lies where the camera looks, at under "
            f"{math.degrees(STEEPEST_RAD):g}° from straight down",
            "Clear some of the table or aim the camera at it",
        )
    best = max(tables, key=lambda table: (table.faces_up, table.bare))
    for rival in tables:
        crosses = rival.surface.normal @ best.surface.normal < 0.9
        if crosses and rival.faces_up == best.faces_up and rival.bare > best.bare / 2:
            raise _cannot("two surfaces could each be the table", "Aim the camera further down")
    return _pose(best.surface)


def _cannot(cause: str, mend: str) -> InputError:
    return InputError(f'"fit" cannot find the table: {cause}. {mend}, or give a measured pose')


def _points_m(depth: NDArray[Any], lens: Intrinsics, scale_m: float) -> Points:
    stride = max(1, round(math.sqrt(depth.size / _SAMPLES)))
    depth_m = in_metres(depth[::stride, ::stride], scale_m)
    rows, columns = np.nonzero(depth_m)
    pixels = np.column_stack([columns, rows]).astype(np.float64)[:, None] * stride
    rays = cv2.undistortPoints(pixels, lens.matrix, np.array(lens.distortion or (0.0,) * 4))
    points_m = (
        np.column_stack([rays.reshape(-1, 2), np.ones(len(rows))]) * depth_m[rows, columns, None]
    )
    return np.asarray(points_m[np.isfinite(points_m).all(axis=1)], np.float64)


def _surfaces(points_m: Points) -> Iterator[Surface]:
    """The largest first, each settled on the points near where the camera looks."""
    left_m = points_m
    for _ in range(_SURFACES):
        if len(left_m) < 0.03 * len(points_m):
            return
        surface = largest_surface(left_m[:: len(left_m) // 1000 + 1], 512)
        left_m = left_m[~surface.holds(left_m, 2 * ON_SURFACE_M)]
        if len(near_m := _around_the_workspace(surface, points_m)):
            yield refined(surface, near_m, 20)


def _around_the_workspace(surface: Surface, points_m: Points) -> Points:
    """The points whose rays cross the surface there. None, if no camera could be posed so."""
    facing = -surface.normal[2]
    if facing < math.cos(STEEPEST_RAD) or not RANGE_M[0] < surface.distance_m / facing < RANGE_M[1]:
        return points_m[:0]
    descent_m = (-points_m @ surface.normal).clip(1e-9)
    crossings_m = points_m * (surface.distance_m / descent_m)[:, None]
    off_centre_m = crossings_m - (0, 0, surface.distance_m / facing)
    return np.asarray(points_m[np.linalg.norm(off_centre_m, axis=1) < _REACH_M])


def _judged(surface: Surface, points_m: Points) -> _Candidate | None:
    heights_m = surface.heights_m(_around_the_workspace(surface, points_m))
    if len(heights_m) < 0.01 * _SAMPLES:
        return None
    return _Candidate(
        surface,
        bare=float(np.mean(np.abs(heights_m) < ON_SURFACE_M)),
        beneath=float(np.mean((heights_m < -2 * ON_SURFACE_M) & (heights_m > -FLOOR_BELOW_M))),
        past=float(np.mean(heights_m <= -FLOOR_BELOW_M)),
        towering=float(np.mean(heights_m > FLOOR_BELOW_M)),
    )


def _pose(table: Surface) -> Transform:
    up = table.normal
    right = np.array([1.0, 0, 0]) - up[0] * up
    right /= np.linalg.norm(right)
    pose = np.eye(4)
    pose[:3, :3] = right, np.cross(up, right), up
    looked_at_m = pose[:3, 2] * (table.distance_m / -up[2])
    pose[:3, 3] = CENTRE_M - looked_at_m
    return pose
