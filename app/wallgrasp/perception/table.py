"""Finds the table in a raw height map, to take out small errors of the camera's pose."""

from dataclasses import dataclass

import numpy as np

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.perception.planes import fit_plane

BAND_M = 0.012
"""Only points this near z = 0 may be table, so a box top is never mistaken for it."""
MAX_CORRECTION_M = 0.008
USUAL_NOISE_M = 0.002
_LEAST_SAMPLES = 150

_SAMPLED = tuple(slice(span.start, span.stop, 3) for span in MAP_GRID.window(0.7))
_AXIS_M = MAP_GRID.centres_m - WORKSPACE_M / 2
_POINTS_M = np.stack(np.meshgrid(_AXIS_M, _AXIS_M), axis=-1)[_SAMPLED].reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Table:
    height_m: Field
    """The fitted plane at each map cell."""
    noise_m: float
    """The spread of the table's cells about it."""


def fit_table(height_m: Field) -> Table:
    """A robust plane near z = 0, or z = 0 itself where clutter hides the table."""
    samples_m = height_m[_SAMPLED].ravel()
    (near,) = np.nonzero(np.abs(samples_m) < BAND_M)
    if len(near) < _LEAST_SAMPLES:
        return Table(np.zeros(MAP_GRID.shape, np.float32), USUAL_NOISE_M)
    plane = fit_plane(_POINTS_M.take(near, axis=0), samples_m[near])
    surface_m = plane.over(_AXIS_M, _AXIS_M)
    return Table(surface_m.clip(-MAX_CORRECTION_M, MAX_CORRECTION_M), plane.spread_m)
