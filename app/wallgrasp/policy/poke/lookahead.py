"""Ranks pokes by how near their predicted moves, and the best after them, bring an object."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Points, Vector
from wallgrasp.geometry.outlines import Displacement

SLIDE_A_POKE_M = 0.045
LEAST_TURN_A_POKE_RAD = 0.1
BEAM = 24
FIRST_SHARE = 0.4
"""Of a poke's cost that is its own result. A plan of two is less sure, and must not put it off."""

type Slides = NDArray[np.complex64]
"""x + iy in metres, which a turn multiplies."""


def pokes_to_go(
    moves: Points, wanted: Displacement, detour_m: Callable[[Slides], NDArray[np.float32]] | None
) -> Vector:
    """For each move (x, y, turn), about how many pokes would be left after it.

    `detour_m` says how much further than in a straight line the goal is, after any slides.
    """
    slides_m = (moves[:, 0] + 1j * moves[:, 1]).astype(np.complex64)
    turns_rad = moves[:, 2].astype(np.float32)
    turn_a_poke_rad = max(float(np.abs(turns_rad).max()), LEAST_TURN_A_POKE_RAD)

    def left(slid_m: Slides, turned_rad: NDArray[np.float32]) -> NDArray[np.float32]:
        way_m = np.abs(complex(wanted.x_m, wanted.y_m) - slid_m)
        if detour_m:
            way_m += detour_m(slid_m)
        turns = (wanted.turn_rad - turned_rad) / turn_a_poke_rad
        return np.asarray(np.sqrt((way_m / SLIDE_A_POKE_M) ** 2 + turns**2), np.float32)

    first = left(slides_m, turns_rad)
    beam = first.argsort()[:BEAM]
    # The object has turned, and the pokes that it offers have turned with it.
    onward_m = slides_m[beam, None] + slides_m * np.exp(1j * turns_rad[beam, None])
    second = left(onward_m, turns_rad[beam, None] + turns_rad).min(axis=1)
    costs = first.astype(np.float64)
    costs[beam] -= (1 - FIRST_SHARE) * (first[beam] - second).clip(0, 1)
    return costs
