"""Where each action's fingertip comes down, and whether it can."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Mask, Points
from wallgrasp.geometry.grid import ACTION_GRID, MAP_GRID
from wallgrasp.geometry.poses import heading
from wallgrasp.geometry.sag import STROKE_M
from wallgrasp.guard.bodies import across_m
from wallgrasp.guard.guard import Guard

_POINTS_M = np.stack(np.meshgrid(ACTION_GRID.centres_m, ACTION_GRID.centres_m), axis=-1)


def has_room_to_land(guard: Guard, angles_rad: Sequence[float]) -> Mask:
    """For each direction and action cell, whether the fingertip would come down on free table."""
    cells = _landing_cells(guard.scene.site.tool.finger_width_m, *angles_rad)
    return np.asarray(guard.obstacles.free_table.take(cells).all(axis=0))


@lru_cache(maxsize=16)
def _landing_cells(finger_width_m: float, *angles_rad: float) -> NDArray[np.intp]:
    """Flat indices into the map: points across the fingertip × directions × 40 × 40."""
    tips_m = [
        [_starts_m(angle_rad, aside_m) for angle_rad in angles_rad]
        for aside_m in across_m(finger_width_m)
    ]
    cells = np.rint(MAP_GRID.to_index(tips_m)).astype(np.intp)
    return cells[..., 1] * MAP_GRID.cells + cells[..., 0]


def _starts_m(angle_rad: float, aside_m: float) -> Points:
    ahead, left = heading(angle_rad)[:2], heading(angle_rad + math.pi / 2)[:2]
    return _POINTS_M + (aside_m * left - STROKE_M * ahead)
