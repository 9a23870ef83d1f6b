"""Refuses a frame whose depth and pose cannot both be right, naming the likely mistake."""

import numpy as np

from wallgrasp.geometry.arrays import Field, Transform, Vector
from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.wire.errors import InputError

_SAMPLES = 24
_MARGIN_M = 0.1
_AXIS_M = np.linspace(-_MARGIN_M, WORKSPACE_M + _MARGIN_M, _SAMPLES)
_TABLE_M = np.array([(x, y, 0, 1) for x in _AXIS_M for y in _AXIS_M]).T
_IN_WORKSPACE = np.all(np.abs(_TABLE_M[:2] - WORKSPACE_M / 2) < WORKSPACE_M / 2, axis=0)

OFF_TABLE_M = 0.02
LEAST_IN_VIEW = 0.1


def check_view(
    depth_m: Field, lens: Vector, workspace_to_camera: Transform, camera_z_m: float
) -> None:
    """Compare the depth at points of the table with the depth that the pose says they have.

    Things on the table only ever read nearer than it, so a full bin passes.
    """
    fx, fy, cx, cy = lens
    right, down, ahead, _ = workspace_to_camera @ _TABLE_M
    ahead = ahead.clip(1e-6)
    u, v = fx * right / ahead + cx + 0.5, fy * down / ahead + cy + 0.5
    in_view = (u >= 0) & (u < depth_m.shape[1]) & (v >= 0) & (v < depth_m.shape[0])
    if in_view[_IN_WORKSPACE].mean() < LEAST_IN_VIEW:
        raise InputError(
            "by camera_to_workspace the camera does not see the workspace; is the pose inverted?"
        )
    ratio = depth_m[v[in_view].astype(int), u[in_view].astype(int)] / ahead[in_view]
    ratio = np.sort(ratio[ratio > 0])
    if len(ratio) < 0.02 * in_view.sum():
        raise InputError(
            "the depth picture has no valid depth on the workspace; "
            "is the camera covered or too near?"
        )

    near, middle, far = ratio[[len(ratio) // 10, len(ratio) // 2, len(ratio) * 9 // 10]]
    if near > 3 or far < 0.4:
        raise InputError(
            f"depth reads {middle:.3g} times the distance to the table; "
            "depth_scale_m is probably wrong (0.001 for millimetres, 1 for metres)"
        )
    z_m = camera_z_m * (1 - ratio)
    level_m = camera_z_m * (1 - middle)
    is_one_level = np.mean(np.abs(z_m - level_m) < 0.008) > 0.7
    sunken = np.mean(z_m < -OFF_TABLE_M) > 0.5 and np.mean(np.abs(z_m) < 0.008) < 0.2
    if sunken or (is_one_level and level_m > OFF_TABLE_M and in_view.mean() > 0.5):
        raise InputError(
            f"the table is at z = {level_m:.3f} m, not 0; "
            "check camera_to_workspace and depth_scale_m"
        )
