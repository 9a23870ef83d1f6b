"""How a target would stand for its next shovel, if a push slid it along without turning it."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field, Points
from wallgrasp.geometry.compiled import compiled
from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.sag import LANDING_GAP_M, STROKE_M
from wallgrasp.geometry.tool import Tool
from wallgrasp.guard.bodies import tool_points
from wallgrasp.guard.guard import Guard
from wallgrasp.policy.lanes import LANE_M, LANES, MIDDLE, Lanes, contact

SLIDES_M = np.linspace(0, STROKE_M, 11)
RETREAT_M = 0.04
"""About how far behind its landing point the tool may back as it closes."""
MOST_SHORTFALL_M = 0.3
TOOL_SAMPLES = 48

_CELLS, _CELL_M, _ORIGIN_M = MAP_GRID.cells, MAP_GRID.cell_m, MAP_GRID.origin_m


def outlook(guard: Guard, lanes: Lanes) -> NDArray[np.float64]:
    """Directions × `SLIDES_M` × 4.

    The shortfall is how much further the wall is than the longest shovel goes. The four are the
    least in any direction; the least where the tool has room; and there, how the wall slants and
    the share of the target that it backs.
    """
    return _outlook(lanes, _tool_samples(guard.scene.site.tool), guard.obstacles.without_target_m)


@lru_cache(maxsize=8)
def _tool_samples(tool: Tool) -> Points:
    """A few points of the tool at its landing, and drawn back: ahead, to the left and up."""
    points_m = tool_points(tool, tool.opening_m) @ tool_pose((0, 0, 0), 0, tool.tilt_rad)[:3, :3].T
    points_m = np.vstack([points_m, points_m - (RETREAT_M, 0, 0)])
    points_m[:, 2] = points_m[:, 2].clip(0)
    kept = [int(points_m[:, 2].argmin())]
    apart_m = np.full(len(points_m), np.inf)
    while len(kept) < TOOL_SAMPLES:
        apart_m = np.minimum(apart_m, np.hypot(*(points_m - points_m[kept[-1]]).T[:2]))
        kept.append(int((apart_m - points_m[:, 2] / 4).argmax()))
    return points_m[kept]


@compiled
def _outlook(lanes: Lanes, tool_m: Points, field_m: Field) -> NDArray[np.float64]:
    ways = len(lanes.ahead)
    table = np.zeros((ways, len(SLIDES_M), 4))
    table[:, :, :2] = MOST_SHORTFALL_M
    for way in range(ways):
        for step, slide_m in enumerate(SLIDES_M):
            dx_m, dy_m = slide_m * lanes.ahead[way, 0], slide_m * lanes.ahead[way, 1]
            best = table[way, step]
            for then in range(ways):
                x, y = lanes.ahead[then]
                shift = round((dy_m * x - dx_m * y) / LANE_M)
                gap_m, met, walled = contact(lanes, then, shift)
                gap_m = max(gap_m - (dx_m * x + dy_m * y), 0.0)
                for lane in (MIDDLE, MIDDLE - 3, MIDDLE + 3):
                    rear_m, aside_m = lanes.rear_m[then, lane], (lane - MIDDLE) * LANE_M
                    x_m = lanes.centre_m[0] + dx_m + rear_m * x - aside_m * y
                    y_m = lanes.centre_m[1] + dy_m + rear_m * y + aside_m * x
                    chord_m = lanes.front_m[then, lane] - rear_m
                    inside_m = min(_to_border_m(x_m, x), _to_border_m(y_m, y))
                    shortfall_m = gap_m - min(STROKE_M - LANDING_GAP_M, chord_m, inside_m)
                    best[0] = min(best[0], shortfall_m)
                    if shortfall_m < best[1] and _fits(tool_m, field_m, x_m, y_m, x, y):
                        best[1:] = shortfall_m, abs(slant(lanes, then, met + shift)), walled
    return table


@compiled
def slant(lanes: Lanes, way: int, lane: int) -> float:
    """The angle by which the wall in a lane recedes to the left, on its squarer side."""
    lane = min(max(lane, 3), LANES - 4)
    wall_m = lanes.wall_m[way]
    left_m, right_m = wall_m[lane + 3] - wall_m[lane], wall_m[lane] - wall_m[lane - 3]
    return math.atan2(left_m if abs(left_m) < abs(right_m) else right_m, 3 * LANE_M)


@compiled
def _to_border_m(at_m: float, speed: float) -> float:
    """How far a line goes before one of its coordinates leaves the workspace."""
    return max((WORKSPACE_M - at_m if speed > 0 else at_m) / max(abs(speed), 1e-6), 0.0)


@compiled
def _fits(tool_m: Points, field_m: Field, x_m: float, y_m: float, x: float, y: float) -> bool:
    for k in range(len(tool_m)):
        along_m, aside_m = tool_m[k, 0] - LANDING_GAP_M, tool_m[k, 1]
        column = (x_m + along_m * x - aside_m * y - _ORIGIN_M) / _CELL_M
        row = (y_m + along_m * y + aside_m * x - _ORIGIN_M) / _CELL_M
        on_map = 0 <= column < _CELLS and 0 <= row < _CELLS
        if not on_map or tool_m[k, 2] < field_m[int(row), int(column)]:
            return False
    return True
