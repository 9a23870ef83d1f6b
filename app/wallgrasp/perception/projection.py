"""The per-pixel loops behind the height map: depth down onto the table, and back again.

They take `lens` = (fx, fy, cx, cy) and depth in metres with zero for missing.
"""

import math

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field, Mask, Rgb, Transform, Vector
from wallgrasp.geometry.compiled import compiled
from wallgrasp.geometry.grid import MAP_GRID

BELOW_TABLE_M = -0.025
"""A point lower than this is floor."""
GRAZING_SLOPE = 5.0
"""A surface that recedes this many times faster than it crosses the picture is flying pixels."""
DEPTH_SLACK_M = 0.008
"""How much nearer or further than a point the depth may read, and still be that point."""
TALLEST_M = 0.6
"""A column that is not seen to be empty below this height has no known top."""

_CELLS, _CELL_M, _ORIGIN_M = MAP_GRID.cells, MAP_GRID.cell_m, MAP_GRID.origin_m


@compiled
def scatter(
    depth_m: Field, lens: Vector, camera_to_workspace: Transform
) -> tuple[Field, NDArray[np.int32]]:
    """Each map cell's highest point and the flat index of a pixel in it, or NaN and -1."""
    rows, columns = depth_m.shape
    fx, fy, cx, cy = lens
    # Read once into scalars, or the compiler must reload them after every store.
    xu, xv, xd, x_cells = camera_to_workspace[0] / _CELL_M
    yu, yv, yd, y_cells = camera_to_workspace[1] / _CELL_M
    zu, zv, zd, z_m = camera_to_workspace[2]
    x_cells, y_cells = x_cells - _ORIGIN_M / _CELL_M, y_cells - _ORIGIN_M / _CELL_M
    rights = (np.arange(columns) - cx) / fx
    height_m = np.full((_CELLS, _CELLS), -np.inf, np.float32)
    pixels = np.full((_CELLS, _CELLS), -1, np.int32)
    for v in range(1, rows - 1):
        down = (v - cy) / fy
        x0, y0, z0 = xv * down + xd, yv * down + yd, zv * down + zd
        for u in range(1, columns - 1):
            d = depth_m[v, u]
            if d == 0:
                continue
            column = x_cells + d * (xu * rights[u] + x0)
            row = y_cells + d * (yu * rights[u] + y0)
            z = np.float32(z_m + d * (zu * rights[u] + z0))
            if not (0 <= column < _CELLS and 0 <= row < _CELLS and z > BELOW_TABLE_M):
                continue
            if z > DEPTH_SLACK_M:
                jump_m = d * (GRAZING_SLOPE / fx)
                above_m, below_m = depth_m[v - 1, u], depth_m[v + 1, u]
                left_m, right_m = depth_m[v, u - 1], depth_m[v, u + 1]
                if (
                    _hangs_between(above_m, d, below_m, jump_m)
                    or _hangs_between(left_m, d, right_m, jump_m)
                    or min(above_m, below_m, left_m, right_m) > d + DEPTH_SLACK_M  # A lone speck.
                ):
                    continue
            # Noise makes "is it higher?" a coin toss, so this is written without a branch.
            cell = np.uint32(row), np.uint32(column)
            height_m[cell], pixels[cell] = max(height_m[cell], z), v * columns + u
    return np.where(pixels < 0, np.float32(np.nan), height_m), pixels


@compiled
def _hangs_between(before_m: float, depth_m: float, after_m: float, jump_m: float) -> bool:
    near_m, far_m = min(before_m, after_m), max(before_m, after_m)
    return near_m > 0 and depth_m - near_m > jump_m and far_m - depth_m > jump_m


@compiled
def probe(
    depth_m: Field,
    lens: Vector,
    workspace_to_camera: Transform,
    pixels: NDArray[np.int32],
    climb: Mask,
) -> tuple[Field, Field, Mask]:
    """What the camera's rays say about cells in which it measured nothing.

    Returns three maps. `ceiling_m` is the lowest height at which a cell's column is seen to be
    empty, or infinity. `hidden_m` is the greatest height below that at which something nearer
    hides it. `void` marks where the camera sees through z = 0 to the floor. The first two are
    worked out only where `climb` is set. A cell in view is given, in `pixels`, the pixel in which
    its piece of table would appear: colour is often there when depth is not.
    """
    rows, columns = depth_m.shape
    fx, fy, cx, cy = lens
    pose = workspace_to_camera
    ceiling_m = np.full((_CELLS, _CELLS), np.inf, np.float32)
    hidden_m = np.zeros((_CELLS, _CELLS), np.float32)
    void = np.zeros((_CELLS, _CELLS), np.bool_)
    camera_z_m = -(pose[0, 2] * pose[0, 3] + pose[1, 2] * pose[1, 3] + pose[2, 2] * pose[2, 3])
    for row in range(_CELLS):
        y = _ORIGIN_M + (row + 0.5) * _CELL_M
        for column in range(_CELLS):
            if pixels[row, column] >= 0:
                continue
            x = _ORIGIN_M + (column + 0.5) * _CELL_M
            right0 = pose[0, 0] * x + pose[0, 1] * y + pose[0, 3]
            down0 = pose[1, 0] * x + pose[1, 1] * y + pose[1, 3]
            ahead0 = pose[2, 0] * x + pose[2, 1] * y + pose[2, 3]
            z = 0.0
            while z < TALLEST_M:
                ahead = ahead0 + pose[2, 2] * z
                u = (right0 + pose[0, 2] * z) * (fx / ahead) + cx + 0.5
                v = (down0 + pose[1, 2] * z) * (fy / ahead) + cy + 0.5
                if not (ahead > 0 and 0 <= u < columns and 0 <= v < rows):
                    break
                d = depth_m[int(v), int(u)]
                if z == 0:
                    pixels[row, column] = int(v) * columns + int(u)
                    void[row, column] = camera_z_m * (1 - d / ahead) < BELOW_TABLE_M
                if d > ahead + (DEPTH_SLACK_M if z > 0 else -DEPTH_SLACK_M / 2):
                    ceiling_m[row, column] = z
                    break
                if not climb[row, column]:
                    break
                if 0 < d < ahead - DEPTH_SLACK_M:
                    hidden_m[row, column] = z
                z += max(0.004, 0.1 * z)
    return ceiling_m, hidden_m, void


@compiled
def paint(color: Rgb, pixels: NDArray[np.int32], rows: int, columns: int) -> Rgb:
    """Each map cell's colour, or black. `pixels` index the same view at `rows` × `columns`."""
    source_rows = np.arange(rows) * color.shape[0] // rows
    source_columns = np.arange(columns) * color.shape[1] // columns
    painted = np.zeros((_CELLS, _CELLS, 3), np.uint8)
    for row in range(_CELLS):
        for column in range(_CELLS):
            pixel = pixels[row, column]
            if pixel >= 0:
                v = int((pixel + 0.5) * (1 / columns))
                source = color[source_rows[v], source_columns[pixel - v * columns]]
                for channel in range(3):
                    painted[row, column, channel] = source[channel]
    return painted


def sampling_stride(focal_px: float, distance_m: float) -> int:
    """Every how many pixels to sample, for about two samples along each side of a map cell."""
    return max(1, math.floor(focal_px * _CELL_M / 2 / distance_m + 0.55))
