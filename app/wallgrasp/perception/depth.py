"""Depth in any unit and with any marker for missing, as metres with zero for missing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field
from wallgrasp.wire.errors import InputError

FARTHEST_M = 6.5
"""Beyond this lie the markers: 65535 in tenths of a millimetre, 9999 in millimetres, infinity.

Taken for a distance, one would show a hole in the depth as empty space.
"""
SCALE_HINT = "depth_scale_m is probably wrong (0.001 for millimetres, 1 for metres)"


def in_metres(depth: NDArray[Any], scale_m: float) -> Field:
    """Raises `InputError` if nothing is left."""
    farthest_m = FARTHEST_M
    if depth.dtype.kind != "f":
        farthest_m = min(farthest_m, (np.iinfo(depth.dtype).max - 0.5) * scale_m)
    with np.errstate(over="ignore", invalid="ignore"):
        depth_m = np.multiply(depth, scale_m, dtype=np.float32, order="C")
    missing = ~((depth_m > 0) & (depth_m < farthest_m))
    if missing.all():
        beyond_m = np.unique(depth_m[(depth_m > 0) & np.isfinite(depth_m)])
        if len(beyond_m) > 1:
            raise InputError(f"depth reads {beyond_m[0]:.3g} m and more; {SCALE_HINT}")
        raise InputError(
            f"the depth picture has no valid depth within {FARTHEST_M:g} m; "
            "is the camera covered or too near, or depth_scale_m wrong?"
        )
    depth_m[missing] = 0
    return np.asarray(depth_m, np.float32)
