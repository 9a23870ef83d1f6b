"""Between outlines in metres and masks on the map."""

from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from wallgrasp.geometry.arrays import Mask, Outline, Points
from wallgrasp.geometry.grid import MAP_GRID

EDGE_ERROR_M = 0.01
"""How far a measured edge may be from the true one."""
_FRACTION_BITS = 4


def inside(outline_m: Outline) -> Mask:
    """The map cells that an outline covers or touches."""
    canvas = np.zeros(MAP_GRID.shape, np.uint8)
    corners = np.rint(MAP_GRID.to_index(outline_m) * 2**_FRACTION_BITS).astype(np.int32)
    cv2.fillPoly(canvas, [corners], 1, shift=_FRACTION_BITS)
    return canvas.view(bool)


def inside_any(outlines_m: Iterable[Outline]) -> Mask:
    covered = np.zeros(MAP_GRID.shape, bool)
    for outline_m in outlines_m:
        covered |= inside(outline_m)
    return covered


def grown(mask: Mask, by_m: float) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), disc(by_m)).view(bool))


def shrunk(mask: Mask, by_m: float) -> Mask:
    return np.asarray(cv2.erode(mask.view(np.uint8), disc(by_m)).view(bool))


@cache
def disc(radius_m: float) -> NDArray[np.uint8]:
    """The cells around one cell, out to a radius."""
    cells = round(radius_m / MAP_GRID.cell_m)
    rows, columns = np.ogrid[-cells : cells + 1, -cells : cells + 1]
    return np.asarray(np.hypot(rows, columns) <= cells + 0.5, np.uint8)


def points_m(mask: Mask) -> Points:
    """The centres of a mask's cells."""
    cells = cv2.findNonZero(mask.view(np.uint8))
    return MAP_GRID.to_metres(np.empty((0, 2)) if cells is None else cells.reshape(-1, 2))


def hull(corners_m: Points) -> Outline:
    """The convex outline around points, anticlockwise."""
    return np.asarray(cv2.convexHull(corners_m.astype(np.float32)), np.float64).reshape(-1, 2)


def convex(mask: Mask) -> Mask:
    """The convex hull of a mask that is not empty."""
    corners = cv2.convexHull(cv2.findNonZero(mask.view(np.uint8)))
    return np.asarray(cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, 1), bool)


def opened(mask: Mask, radius_m: float) -> Mask:
    """The mask without its parts that are narrower than a disc."""
    return grown(shrunk(mask, radius_m), radius_m)


def surroundings(mask: Mask, margin_m: float) -> tuple[slice, slice]:
    """The rows and columns of the box around a mask, with a margin."""
    column, row, width, height = cv2.boundingRect(mask.view(np.uint8))
    margin = round(margin_m / MAP_GRID.cell_m)
    return (
        slice(max(row - margin, 0), row + height + margin),
        slice(max(column - margin, 0), column + width + margin),
    )


def covers(mask: Mask, point_m: ArrayLike) -> bool:
    column, row = np.rint(MAP_GRID.to_index(point_m)).astype(int)
    return 0 <= min(row, column) <= max(row, column) < MAP_GRID.cells and bool(mask[row, column])
