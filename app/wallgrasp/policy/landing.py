"""Where each action's fingertip comes down: whether it can, and how much stroke that wastes."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field, Mask, Points
from wallgrasp.geometry.grid import ACTION_GRID, MAP_GRID
from wallgrasp.geometry.poses import heading
from wallgrasp.geometry.sag import STROKE_M
from wallgrasp.guard.bodies import across_m
from wallgrasp.guard.guard import Guard
from wallgrasp.perception.scene import distances_behind
from wallgrasp.perception.target import Target
from wallgrasp.policy.scores import Scores

IDLE_COST_PER_M = 5.0
"""The share of a push's worth that is lost for each metre slid before it meets the target."""

_POINTS_M = np.stack(np.meshgrid(ACTION_GRID.centres_m, ACTION_GRID.centres_m), axis=-1)


def has_room_to_land(guard: Guard, angles_rad: Sequence[float]) -> Mask:
    """For each direction and action cell, whether the fingertip would come down on free table."""
    cells = _landing_cells(guard.scene.site.tool.finger_width_m, *angles_rad)
    return np.asarray(guard.obstacles.with_target_m.take(cells).max(axis=0) < 0)


def favouring_long_pushes(scores: Scores, target: Target, angles_rad: Sequence[float]) -> Field:
    """Q, less a cost for idle stroke as far as the action may fail to grasp.

    A centimetre more of push is worth less than the error of a learned Q, so left to itself the
    network gives several away. A sure grasp gains nothing from landing close, and pays no cost.
    """
    idle_m = [
        distances_behind(_starts_m(angle).reshape(-1, 2), target.outline_m, -heading(angle)[:2])
        for angle in angles_rad
    ]
    cost = IDLE_COST_PER_M * np.minimum(idle_m, STROKE_M, dtype=np.float32).reshape(scores.q.shape)
    return scores.q * (1 - cost * (1 - scores.grasp))


@lru_cache(maxsize=16)
def _landing_cells(finger_width_m: float, *angles_rad: float) -> NDArray[np.intp]:
    """Flat indices into the map: points across the fingertip × directions × 40 × 40."""
    starts_m = [
        [_starts_m(angle_rad, aside_m) for angle_rad in angles_rad]
        for aside_m in across_m(finger_width_m)
    ]
    cells = np.rint(MAP_GRID.to_index(starts_m)).astype(np.intp)
    return cells[..., 1] * MAP_GRID.cells + cells[..., 0]


def _starts_m(angle_rad: float, aside_m: float = 0.0) -> Points:
    ahead, left = heading(angle_rad)[:2], heading(angle_rad + math.pi / 2)[:2]
    return _POINTS_M + (aside_m * left - STROKE_M * ahead)
