"""Tells a camera's small dropouts on the table from unseen space."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Mask
from wallgrasp.geometry.compiled import compiled
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.perception import masks

HOLE_M = 0.03
"""Unseen patches up to this far across, ringed by seen table, are table."""
_HOLE_CELLS = round(HOLE_M / MAP_GRID.cell_m)


def small_holes(gaps: Mask, raised: Mask) -> Mask:
    """The gaps that are small and ringed by table."""
    count, labels = cv2.connectedComponents(gaps.view(np.uint8), connectivity=4)
    beside_raised = masks.grown(raised, MAP_GRID.cell_m)
    return _small_and_apart(np.asarray(labels, np.int32), count, beside_raised)


@compiled
def _small_and_apart(labels: NDArray[np.int32], count: int, beside_raised: Mask) -> Mask:
    first_row, is_hole = np.full(count, -1), np.ones(count, np.bool_)
    left, right = np.full(count, labels.shape[1]), np.zeros(count, np.int64)
    for row in range(labels.shape[0]):
        for column in range(labels.shape[1]):
            label = labels[row, column]
            if label and is_hole[label]:
                if first_row[label] < 0:
                    first_row[label] = row
                left[label], right[label] = min(left[label], column), max(right[label], column)
                across = 1 + max(row - first_row[label], right[label] - left[label])
                is_hole[label] = across <= _HOLE_CELLS and not beside_raised[row, column]
    return is_hole[labels.ravel()].reshape(labels.shape)
