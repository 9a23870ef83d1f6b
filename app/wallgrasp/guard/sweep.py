"""Moves a cloud of points over a height field and finds where it first dips in."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import shapely

from wallgrasp.geometry.arrays import Field, Points, Transform, Vector
from wallgrasp.geometry.compiled import compiled
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.geometry.poses import between, turn_between
from wallgrasp.guard.bodies import SPACING_M
from wallgrasp.perception import masks

TURN_STEP_RAD = math.radians(2)
"""Turns the far end of the tool or of a held object by about `SPACING_M`."""

_CELLS, _CELL_M, _ORIGIN_M = MAP_GRID.cells, MAP_GRID.cell_m, MAP_GRID.origin_m


def first_hit(
    points_m: Points,
    start: Transform,
    end: Transform,
    slack_m: Vector,
    field_m: Field,
    beyond_m: float,
    floor_m: float = -math.inf,
) -> Vector | None:
    """The (x, y) at which a straight move first takes a point below the field, if it does.

    The whole move may be displaced by any part of `slack_m`. Off the map the field is `beyond_m`
    high, and no point goes below `floor_m`.
    """
    for before, after in _pieces(start, end):
        x_m, y_m = _slide(points_m, before, after, slack_m, field_m, beyond_m, floor_m)
        if not math.isnan(x_m):
            return np.array([x_m, y_m])
    return None


def ground_covered(
    points_m: Points, start: Transform, end: Transform, slack_m: Vector
) -> shapely.Geometry:
    """All that the points pass over in such a move, on the map or off it."""
    hulls = []
    for poses in _pieces(start, end):
        seen_m = np.vstack([points_m @ pose[:2, :3].T + pose[:2, 3] for pose in poses])
        hulls.append(shapely.Polygon(masks.hull(np.vstack([seen_m, seen_m + slack_m[:2]]))))
    return shapely.GeometryCollection(hulls)


def _pieces(start: Transform, end: Transform) -> Iterable[tuple[Transform, Transform]]:
    """The move in parts that each turn too little to matter."""
    if (start[:3, :3] * end[:3, :3]).sum() >= 3 - 1e-4:
        return [(start, end)]
    count = math.ceil(np.linalg.norm(turn_between(start, end)) / TURN_STEP_RAD)
    return pairwise(between(start, end, piece / count) for piece in range(count + 1))


@compiled
def _slide(
    points_m: Points,
    start: Transform,
    end: Transform,
    slack_m: Vector,
    field_m: Field,
    beyond_m: float,
    floor_m: float,
) -> tuple[float, float]:
    # Above a height field only the lowest pass over each spot matters, so steps are counted along
    # the ground, and each takes the lower of its two heights: a vertical move is one step.
    path_x, path_y, path_z = (
        end[0, 3] - start[0, 3],
        end[1, 3] - start[1, 3],
        end[2, 3] - start[2, 3],
    )
    steps = math.ceil(math.hypot(path_x, path_y) / SPACING_M - 1e-6)
    slack_steps = math.ceil(math.hypot(slack_m[0], slack_m[1]) / SPACING_M - 1e-6)
    turned = np.empty((len(points_m), 3))
    for k in range(len(points_m)):
        for axis in range(3):
            turned[k, axis] = (
                end[axis, 0] * points_m[k, 0]
                + end[axis, 1] * points_m[k, 1]
                + end[axis, 2] * points_m[k, 2]
            )
    for step in range(steps + 1):
        share = step / max(steps, 1)
        lowest_share = (
            min(1.0, (step + 1) / max(steps, 1))
            if path_z < 0
            else max(0.0, (step - 1) / max(steps, 1))
        )
        z0 = start[2, 3] + lowest_share * path_z + min(slack_m[2], 0.0)
        for slack_step in range(slack_steps + 1):
            slack_share = slack_step / max(slack_steps, 1)
            x0 = start[0, 3] + share * path_x + slack_share * slack_m[0]
            y0 = start[1, 3] + share * path_y + slack_share * slack_m[1]
            for k in range(len(turned)):
                x, y = x0 + turned[k, 0], y0 + turned[k, 1]
                column, row = (x - _ORIGIN_M) * (1 / _CELL_M), (y - _ORIGIN_M) * (1 / _CELL_M)
                on_map = 0 <= column < _CELLS and 0 <= row < _CELLS
                if max(z0 + turned[k, 2], floor_m) < (
                    field_m[int(row), int(column)] if on_map else beyond_m
                ):
                    return x, y
    return math.nan, math.nan
