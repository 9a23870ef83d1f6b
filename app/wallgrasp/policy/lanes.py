"""The table cut into lanes along each push direction, about the target's centre."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Outline, Points, Vector
from wallgrasp.geometry.compiled import compiled
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.scene import distances_behind

LANE_M = 0.01
LANES, MIDDLE = 65, 32
FAR_M = 0.6
"""Stands for nothing being in a lane."""
FACE_M = 0.02
"""How deep into a wall its height is taken."""

type Profiles = NDArray[np.float64]
"""Directions × `LANES`, from right to left. Distances run along the push, from the centre."""


class Lanes(NamedTuple):
    centre_m: Vector
    ahead: Points
    """Each direction as a unit vector."""
    span: NDArray[np.int64]
    """For each direction, the first and the last lane that the target lies in."""
    rear_m: Profiles
    front_m: Profiles
    """The target's edges. Beside it, both repeat its outermost lane."""
    wall_m: Profiles
    wall_height_m: Profiles
    loose_m: Profiles
    """The first thing that is raised and is no wall."""


def lanes_of(guard: Guard, angles_rad: Sequence[float]) -> Lanes:
    scene, target = guard.scene, guard.target
    centre_m = shapely.get_coordinates(shapely.Polygon(target.outline_m).centroid)[0]
    ahead = np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])
    span, rear_m, front_m = _edges(target.outline_m - centre_m, ahead)
    middle_m, heights_m = (rear_m + front_m) / 2, scene.map.height_m[scene.walls]
    wall_m, wall_height_m = _first(scene.walls_m - centre_m, heights_m, ahead, middle_m)
    loose = guard.obstacles.others & scene.map.raised & ~masks.grown(scene.walls, LANE_M)
    loose_m, _ = _first(
        masks.points_m(loose) - centre_m, scene.map.height_m[loose], ahead, middle_m
    )
    return Lanes(centre_m, ahead, span, rear_m, front_m, wall_m, wall_height_m, loose_m)


@compiled
def _edges(outline_m: Outline, ahead: Points) -> tuple[NDArray[np.int64], Profiles, Profiles]:
    span = np.empty((len(ahead), 2), np.int64)
    rear_m, front_m = np.empty((len(ahead), LANES)), np.empty((len(ahead), LANES))
    behind_m, before_m = np.empty((LANES, 2)), np.empty((LANES, 2))
    for way in range(len(ahead)):
        x, y = ahead[way]
        for lane in range(LANES):
            aside_m = (lane - MIDDLE) * LANE_M
            behind_m[lane] = -aside_m * y - x, aside_m * x - y
            before_m[lane] = -aside_m * y + x, aside_m * x + y
        rears_m = distances_behind(behind_m, outline_m, -ahead[way])
        fronts_m = distances_behind(before_m, outline_m, ahead[way])
        (crossed,) = np.nonzero(rears_m + fronts_m < np.inf)
        span[way] = first, last = crossed[0], crossed[-1]
        for lane in range(LANES):
            nearest = min(max(lane, first), last)
            rear_m[way, lane], front_m[way, lane] = rears_m[nearest] - 1, 1 - fronts_m[nearest]
    return span, rear_m, front_m


@compiled
def _first(
    cells_m: Points, heights_m: NDArray[np.float32], ahead: Points, from_m: Profiles
) -> tuple[Profiles, Profiles]:
    """Where each lane first meets a cell past `from_m`, and the mean height just behind that."""
    first_m = np.full(from_m.shape, FAR_M)
    total_m, counts = np.zeros(from_m.shape), np.zeros(from_m.shape)
    for weighing in (False, True):
        for way in range(len(ahead)):
            x, y = ahead[way]
            for k in range(len(cells_m)):
                along_m = cells_m[k, 0] * x + cells_m[k, 1] * y
                lane = math.floor((cells_m[k, 1] * x - cells_m[k, 0] * y) / LANE_M + MIDDLE + 0.5)
                if not 0 <= lane < LANES or along_m < from_m[way, lane]:
                    continue
                if not weighing:
                    first_m[way, lane] = min(first_m[way, lane], along_m)
                elif along_m < first_m[way, lane] + FACE_M and not math.isnan(heights_m[k]):
                    total_m[way, lane] += heights_m[k]
                    counts[way, lane] += 1
    return first_m, total_m / np.maximum(counts, 1)


@compiled
def contact(lanes: Lanes, way: int, shift: int) -> tuple[float, int, float]:
    """What the target would meet along a direction, from `shift` lanes to its left.

    Returns the gap, the target's lane that closes it, and the share of its lanes with a wall.
    The outermost do not count: a wall that it slides along holds nothing.
    """
    gap_m, met, walled = FAR_M, MIDDLE, 0
    first, last = lanes.span[way, 0] + 1, lanes.span[way, 1] - 1
    for lane in range(first, last + 1):
        wall_m = lanes.wall_m[way, min(max(lane + shift, 0), LANES - 1)]
        if wall_m < FAR_M:
            walled += 1
            if wall_m - lanes.front_m[way, lane] < gap_m:
                gap_m, met = wall_m - lanes.front_m[way, lane], lane
    return gap_m, met, walled / max(last - first + 1, 1)
