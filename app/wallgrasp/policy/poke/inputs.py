"""What the poke model is shown.

A picture is an object's silhouette from above. Both pictures of a pair share one frame, centred on
the first, so colour, the table and whatever else stands on it cannot mislead the model.
"""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field, Grey, Outline, Points, Vector
from wallgrasp.geometry.poke import MAX_PUSH_M
from wallgrasp.policy.poke.candidates import FEELERS, Pokes

PIXELS, PICTURE_M = 32, 0.40
LENGTHS, ANGLES, PLACES, PLACES_M = 10, 36, 20, 0.30
"""The inverse model's classes. Places are a square grid of this many a side, this wide."""
POKE_FEATURES = 7 + len(FEELERS)
MOVE_UNITS = np.array([0.02, 0.02, 0.2])
"""Of a move along the poke and to its left in metres, and of its turn in radians."""
_FINER, _FRACTION_BITS = 4, 4


def silhouette(outline_m: Outline) -> Grey:
    """Of an outline given about the picture's middle."""
    side = _FINER * PIXELS
    corners = ((outline_m / PICTURE_M + 0.5) * side - 0.5) * 2**_FRACTION_BITS
    canvas = np.zeros((side, side), np.uint8)
    cv2.fillConvexPoly(canvas, corners.round().astype(np.int32), 255, shift=_FRACTION_BITS)
    return np.asarray(cv2.resize(canvas, (PIXELS, PIXELS), interpolation=cv2.INTER_AREA), np.uint8)


class Described(NamedTuple):
    """Pokes as the network takes them."""

    features: Field
    length: NDArray[np.int64]
    angle: NDArray[np.int64]
    place: NDArray[np.int64]

    @classmethod
    def of(cls, pokes: Pokes, centre_m: Points | Vector) -> Self:
        offset_m, (x, y) = pokes.touch_m - centre_m, pokes.direction.T
        along_m, aside_m = (
            np.vecdot(offset_m, pokes.direction),
            x * offset_m[:, 1] - y * offset_m[:, 0],
        )
        lengths = [*offset_m.T / 0.1, along_m / 0.05, aside_m / 0.03, *pokes.recess_m.T / 0.015]
        features = np.column_stack([*lengths, x, y, 4 * pokes.push_m / MAX_PUSH_M - 2])
        column, row = ((offset_m / PLACES_M + 0.5) * PLACES).clip(0, PLACES - 1).astype(int).T
        classes = (
            (pokes.push_m / MAX_PUSH_M * LENGTHS).clip(max=LENGTHS - 1).astype(int),
            np.rint(pokes.angle_rad / math.tau * ANGLES).astype(int) % ANGLES,
            row * PLACES + column,
        )
        return cls(features.astype(np.float32), *classes)
