"""Ranks actions by Q, less a cost for the stroke that each would waste.

A centimetre more of push is worth less than the error of a learned Q, so left to itself the
network gives several away. A likely grasp gains little from a longer push, and pays little.
"""

from collections.abc import Sequence

import numpy as np

from wallgrasp.geometry.arrays import Field, Vector
from wallgrasp.geometry.poses import heading
from wallgrasp.geometry.sag import STROKE_M
from wallgrasp.guard.guard import Guard
from wallgrasp.perception.scene import distances_behind
from wallgrasp.perception.target import Target
from wallgrasp.policy.landing import starts_m
from wallgrasp.policy.scores import Scores

COST_PER_M = 10.0
"""The share of a push's worth that is lost for each metre wasted."""
MOST_COST = 0.8
TRUST = 0.8
"""In the chance of a grasp. Of two that seem sure, the longer push is the surer."""
USUAL_PUSH_M = 0.08
MOST_ASTRAY_M = 0.05
CENTRAL_M = 0.015
TURNING_WASTE = 0.6
"""Of each metre further than `CENTRAL_M` off the centre line, where a push turns the target."""
_WALL_CELLS = 10


def ranked_q(scores: Scores, guard: Guard, angles_rad: Sequence[float]) -> Field:
    astray_m = _astray_m(guard, angles_rad)
    wasted_m = np.array([_misplaced_m(guard.target, angle_rad) for angle_rad in angles_rad])
    cost = np.minimum(COST_PER_M * (wasted_m + astray_m[:, None]), MOST_COST, dtype=np.float32)
    return np.asarray(scores.q * (1 - cost.reshape(scores.q.shape) * (1 - TRUST * scores.grasp)))


def _misplaced_m(target: Target, angle_rad: float) -> Vector:
    """For each action cell, the stroke spent in reaching the target and in turning it."""
    points_m, ahead = starts_m(angle_rad).reshape(-1, 2), heading(angle_rad)[:2]
    idle_m = np.minimum(distances_behind(points_m, target.outline_m, -ahead), STROKE_M)
    aside_m = np.abs((points_m - target.centre_m) @ (-ahead[1], ahead[0]))
    return np.asarray(idle_m + TURNING_WASTE * np.maximum(aside_m - CENTRAL_M, 0))


def _astray_m(guard: Guard, angles_rad: Sequence[float]) -> Vector:
    """How much less each direction closes on the nearest wall than the best of them does."""
    if len(guard.scene.walls_m) <= _WALL_CELLS:
        return np.zeros(len(angles_rad))
    bearing_rad = guard.scene.wall_bearing_rad(guard.target.centre_m, _WALL_CELLS)
    closing_m = USUAL_PUSH_M * np.cos(np.subtract(angles_rad, bearing_rad))
    return np.asarray(np.minimum(closing_m.max() - closing_m, MOST_ASTRAY_M))
