"""Parts a mask into convex things, which may touch each other."""

from collections.abc import Iterator

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Mask
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.perception import masks

CORE_DEPTHS_M = (0.02, 0.028, 0.036)
"""A convex thing has one core at any depth, and the narrowest target has one at all of these."""
LEAST_CORE_CELLS = 4


def patches(mask: Mask, raised: Mask, least_area_m2: float) -> Iterator[Mask]:
    """Each connected piece of at least this area, cut where it and `raised` have a neck."""
    for piece in _pieces(mask, least_area_m2 / MAP_GRID.cell_m**2, connectivity=4):
        yield from _cut_at_necks(piece, raised)


def _cut_at_necks(piece: Mask, raised: Mask) -> Iterator[Mask]:
    window = masks.surroundings(piece, MAP_GRID.cell_m)
    # A hole in the piece, or a notch over something solid, makes no neck.
    inside = np.array(piece[window] | (raised[window] & masks.convex(piece[window])), np.uint8)
    rims, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(inside, rims, -1, 1, cv2.FILLED)
    depth_m = cv2.distanceTransform(inside, cv2.DIST_L2, 5) * MAP_GRID.cell_m
    deeps = (depth_m > least_m for least_m in CORE_DEPTHS_M)
    cores = max((_pieces(deep, LEAST_CORE_CELLS, connectivity=8) for deep in deeps), key=len)
    if len(cores) < 2:
        yield piece
        return
    away = [cv2.distanceTransform((~core).view(np.uint8), cv2.DIST_L2, 5) for core in cores]
    nearest = np.argmin(away, axis=0)
    for index in range(len(cores)):
        part = piece.copy()
        part[window] &= nearest == index
        yield part


def _pieces(mask: Mask, least_cells: float, connectivity: int) -> list[Mask]:
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    pieces = (labels == label for label in range(1, count))
    return [piece for piece in pieces if np.count_nonzero(piece) >= least_cells]
