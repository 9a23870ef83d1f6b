"""The tool and a held object as clouds of points, for sweeping over a height field."""

import math
from functools import lru_cache

import numpy as np

from wallgrasp.geometry.arrays import Outline, Points, Transform
from wallgrasp.geometry.motion import closing_stages
from wallgrasp.geometry.poses import facing, tool_pose
from wallgrasp.geometry.sag import Action
from wallgrasp.geometry.tool import Slab, Tool
from wallgrasp.perception import masks
from wallgrasp.perception.target import Target

SPACING_M = 0.01
"""No more than the guard's side margin, so that no obstacle can pass between two points."""
LEAST_BITE_M = 0.01
"""A held object reaches at least this far behind the fingertip."""


def _spaced(start: Points, end: Points, length_m: float) -> Points:
    return np.linspace(start, end, math.ceil(length_m / SPACING_M) + 1)


def across_m(width_m: float) -> Points:
    """Where the points lie across a part, from its middle."""
    return _spaced(np.array(-width_m / 2), np.array(width_m / 2), width_m)


def _skin(slab: Slab) -> Points:
    """Points on the faces that can lead a level or downward move: the front and the underside."""
    top_front, _, bottom_back, bottom_front = slab.profile_m
    profile = np.vstack(
        [
            _spaced(a, b, math.dist(a, b))
            for a, b in ((bottom_front, bottom_back), (bottom_front, top_front))
        ]
    )
    return np.array([(x, y, z) for x, z in profile for y in across_m(slab.width_m)])


@lru_cache(maxsize=32)
def tool_points(tool: Tool, opening_m: float) -> Points:
    """In the tool's frame: each part's leading faces, and all its corners."""
    parts = tool.parts(opening_m).values()
    return np.vstack([*(_skin(slab) for slab in parts), *(slab.corners_m for slab in parts)])


@lru_cache(maxsize=8)
def closing_points(tool: Tool) -> tuple[Points, float]:
    """Where closing fingers pass, in the frame of the open tool; and the whole retreat."""
    pose, retreat_m, clouds = tool_pose((0, 0, 0), 0, tool.tilt_rad), np.zeros(3), []
    for step_m, opening_m in closing_stages(tool, pose):
        retreat_m += step_m
        parts = tool.parts(opening_m)
        clouds += [
            _skin(parts[name]) + retreat_m @ pose[:3, :3]
            for name in ("lower_finger", "upper_finger")
        ]
    return np.vstack(clouds), float(np.linalg.norm(retreat_m))


def footprint_m(action: Action, tool: Tool) -> Outline:
    """The ground under the tool as it comes down for an action."""
    pose, parts = action.pose(tool), tool.parts(tool.opening_m).values()
    corners_m = np.vstack([slab.corners_m for slab in parts]) @ pose[:2, :3].T + pose[:2, 3]
    return masks.hull(corners_m + action.start_m - action.point_m)


def hang_m(target: Target, tool: Tool) -> float:
    """How far below the fingertip a held object may reach."""
    return 2 * target.radius_m * math.sin(tool.tilt_rad)


def load_points(target: Target, action: Action, tool: Tool, *, rear_half: bool) -> Points:
    """A level disc under a held object, however the wall has turned it, in the tool's frame."""
    pose: Transform = action.pose(tool)
    forward = facing(pose)
    left = np.array([-forward[1], forward[0], 0])
    radius_m = target.radius_m
    near_edge_m = (target.outline_m @ action.direction).min()
    ahead_m = (target.centre_m @ action.direction - near_edge_m - LEAST_BITE_M) * math.cos(
        tool.tilt_rad
    )
    aside_m = (target.centre_m - action.point_m) @ left[:2]
    axis_m = across_m(2 * radius_m)
    along_m, left_m = (grid.ravel() for grid in np.meshgrid(axis_m, axis_m))
    kept = (np.hypot(along_m, left_m) <= radius_m + 1e-9) & ((along_m <= 0) | (not rear_half))
    points_m = np.outer(along_m[kept] + ahead_m, forward) + np.outer(left_m[kept] + aside_m, left)
    points_m[:, 2] = -hang_m(target, tool)
    return np.asarray(points_m @ pose[:3, :3])
