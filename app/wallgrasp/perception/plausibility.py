"""Refuses a frame whose depth, lens and pose cannot all be right, naming the likely mistake."""

import math
from dataclasses import dataclass

import numpy as np

from wallgrasp.geometry.arrays import Field, Mask, Points, Transform, Vector
from wallgrasp.geometry.grid import WORKSPACE_M, outside_by_m
from wallgrasp.perception.depth import SCALE_HINT
from wallgrasp.perception.surfaces import FLOOR_BELOW_M, Surface, largest_surface
from wallgrasp.wire.errors import InputError

_SAMPLES = 24
_MARGIN_M = 0.1
_AXIS_M = np.linspace(-_MARGIN_M, WORKSPACE_M + _MARGIN_M, _SAMPLES)
_TABLE_M = np.array([(x, y, 0) for x in _AXIS_M for y in _AXIS_M])
_IN_WORKSPACE = outside_by_m(_TABLE_M[:, :2]) < 0

ON_TABLE_M = 0.008
OFF_TABLE_M = 0.012
MAX_SLOPE_RAD = math.radians(2.5)
LEAST_IN_VIEW = 0.1


@dataclass(frozen=True, eq=False)
class _View:
    """What was measured in the pixels where a pose puts a grid of points on the table."""

    in_view: float
    """The share of the workspace that is in the picture."""
    measured: float
    """The share of those pixels that have depth."""
    inside: Mask
    """Which of the points stand for the workspace itself, and not its margin."""
    points_m: Points
    """In the camera's frame."""
    z_m: Vector
    """The same points' heights in the workspace."""

    @property
    def on_table(self) -> float:
        return np.count_nonzero(np.abs(self.z_m) < ON_TABLE_M) / max(len(self.z_m), 1)

    @property
    def is_plainly_right(self) -> bool:
        """True of most frames, which so skip the search for planes."""
        if self.in_view < 0.7 or self.measured < 0.1:
            return False
        on_table = self.on_table
        return on_table > 0.6 or (on_table > 0.3 and _share_just_beneath(self.z_m) < 0.01)


def check_view(depth_m: Field, lens: Vector, camera_to_workspace: Transform) -> None:
    """Compare the depth at points of the table with the depth that the pose says they have.

    Things on the table only ever read nearer than it, and in no one plane, so a full bin passes.
    """
    view = _view(depth_m, lens, camera_to_workspace)
    if view.is_plainly_right:
        return
    _refuse_a_pose_written_wrongly(view, depth_m, lens, camera_to_workspace)
    if view.in_view < LEAST_IN_VIEW:
        raise InputError(
            "by camera_to_workspace the camera does not see the workspace; "
            "is the pose inverted, or its rotation transposed?"
        )
    if view.measured < 0.02:
        raise InputError(
            "the depth picture has no valid depth on the workspace; "
            "is the camera covered or too near, or depth_scale_m wrong?"
        )
    ratios = np.sort(1 - view.z_m / camera_to_workspace[2, 3])
    near, middle, far = ratios[np.array([1, 5, 9]) * len(ratios) // 10]
    if near > 3 or far < 0.4:
        raise InputError(f"depth reads {middle:.3g} times the distance to the table; {SCALE_HINT}")
    _refuse_a_misplaced_table(view, camera_to_workspace)
    if np.mean(view.z_m < -2 * ON_TABLE_M) > 0.5 and view.on_table < 0.2:
        raise _off_level(float(np.median(view.z_m)), camera_to_workspace)


def _view(depth_m: Field, lens: Vector, camera_to_workspace: Transform) -> _View:
    fx, fy, cx, cy = lens
    camera_m = camera_to_workspace[:3, 3]
    table_m = (_TABLE_M - camera_m) @ camera_to_workspace[:3, :3]
    ahead = table_m[:, 2].clip(1e-6)
    u, v = fx * table_m[:, 0] / ahead + cx + 0.5, fy * table_m[:, 1] / ahead + cy + 0.5
    in_view = (u >= 0) & (u < depth_m.shape[1]) & (v >= 0) & (v < depth_m.shape[0])
    ratios = depth_m[v[in_view].astype(int), u[in_view].astype(int)] / ahead[in_view]
    (seen,) = np.nonzero(ratios)
    return _View(
        in_view=np.count_nonzero(in_view & _IN_WORKSPACE) / np.count_nonzero(_IN_WORKSPACE),
        measured=len(seen) / max(len(ratios), 1),
        inside=_IN_WORKSPACE[in_view][seen],
        points_m=table_m[in_view][seen] * ratios[seen, None],
        z_m=camera_m[2] * (1 - ratios[seen]),
    )


def _refuse_a_pose_written_wrongly(
    view: _View, depth_m: Field, lens: Vector, pose: Transform
) -> None:
    """Near overhead, either slip leaves a plausible pose. It shows when undoing it fits better."""
    transposed = pose.copy()
    transposed[:3, :3] = pose[:3, :3].T
    for mended, mistake in (
        (np.linalg.inv(pose), "is inverted: its inverse fits the depth; send that"),
        (transposed, "has its rotation transposed: transposed back, it fits the depth"),
    ):
        if mended[2, 3] <= 0:
            continue
        other = _view(depth_m, lens, mended)
        levels_the_table = other.on_table > view.on_table + 0.35
        shows_the_workspace = other.in_view > view.in_view + 0.3 and other.on_table > max(
            0.25, view.on_table - 0.25
        )
        if (
            other.in_view > 0.7
            and other.measured > 0.1
            and (levels_the_table or shows_the_workspace)
        ):
            raise InputError(f"camera_to_workspace {mistake}")


def _refuse_a_misplaced_table(view: _View, pose: Transform) -> None:
    """The table is the largest plane in view or, among clutter, the one behind everything."""
    lowest = np.argsort(view.z_m)[: len(view.z_m) // 3 + 1]
    for points_m in (view.points_m, view.points_m[lowest]):
        surface = largest_surface(points_m, 32)
        slope_rad = math.acos(np.clip(pose[2, :3] @ surface.normal, -1, 1))
        on_it = surface.holds(view.points_m, ON_TABLE_M)
        if not _is_a_table(surface, on_it, view):
            continue
        level_m = float(np.median(view.z_m[on_it]))
        elsewhere = np.mean((np.abs(view.z_m) < ON_TABLE_M) & ~on_it)
        if slope_rad > MAX_SLOPE_RAD:
            # The face of a wall may hide the whole table.
            is_a_wall = abs(slope_rad - math.pi / 2) < MAX_SLOPE_RAD and level_m > 0
            if elsewhere < 0.15 and not is_a_wall:
                raise InputError(
                    f"the table slopes by {math.degrees(slope_rad):.0f}° in the workspace; is "
                    "camera_to_workspace inverted, transposed or out of date, are the "
                    "intrinsics of another resolution, or is depth_scale_m wrong?"
                )
        elif abs(level_m) < OFF_TABLE_M:
            return
        # Something else at z = 0 is the table, unless this plane shows inside the workspace too.
        elif elsewhere < 0.02 or (
            -FLOOR_BELOW_M < level_m < 0 and np.sum(on_it & view.inside) > 0.15 * view.inside.sum()
        ):
            raise _off_level(level_m, pose)


def _is_a_table(surface: Surface, on_it: Mask, view: _View) -> bool:
    """Much of the view lies on it, or else a fair share does and nothing is just beneath it."""
    beneath = _share_just_beneath(surface.heights_m(view.points_m))
    return bool(on_it.mean() > 0.6 or (on_it.mean() > 0.2 and beneath < 0.03))


def _share_just_beneath(heights_m: Vector) -> float:
    return float(np.mean((heights_m < -OFF_TABLE_M) & (heights_m > -FLOOR_BELOW_M)))


def _off_level(level_m: float, pose: Transform) -> InputError:
    return InputError(
        f"the table is at z = {level_m:.3f} m, not 0, and depth reads "
        f"{1 - level_m / pose[2, 3]:.3g} times the distance to it; "
        "check camera_to_workspace and depth_scale_m"
    )
