"""Poses of the tool.

The tool's frame has its origin at the tip of the open lower finger, x along the fingers, z across
the jaws towards the upper finger, and y to the left. A pose is always `tool_to_workspace`.
"""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from wallgrasp.geometry.arrays import Transform, Vector


def heading(angle_rad: float) -> Vector:
    """The level unit vector (x, y, 0) at an angle anticlockwise from +x."""
    return np.array([math.cos(angle_rad), math.sin(angle_rad), 0.0])


def left_of(direction: Vector) -> Vector:
    """An (x, y) direction, or each row of many, turned a quarter anticlockwise."""
    return np.asarray(direction[..., ::-1] * (-1.0, 1.0))


def tool_pose(position_m: ArrayLike, angle_rad: float, tilt_rad: float) -> Transform:
    """The tool with its tip at a position, facing along an angle and tilted below horizontal."""
    ca, sa = math.cos(angle_rad), math.sin(angle_rad)
    ct, st = math.cos(tilt_rad), math.sin(tilt_rad)
    pose = np.array(
        [[ca * ct, -sa, ca * st, 0], [sa * ct, ca, sa * st, 0], [-st, 0, ct, 0], [0, 0, 0, 1.0]]
    )
    pose[:3, 3] = position_m
    return pose


def facing(pose: Transform) -> Vector:
    """The level unit vector along which the tool pushes; defined for an upright tool too."""
    return heading(math.atan2(-pose[0, 1], pose[1, 1]))


def shifted(pose: Transform, by_m: ArrayLike) -> Transform:
    """The pose moved along the workspace's axes."""
    moved = pose.copy()
    moved[:3, 3] += np.asarray(by_m)
    return moved


def at_height(pose: Transform, z_m: float) -> Transform:
    """The pose moved straight up or down to a height."""
    return shifted(pose, (0.0, 0.0, z_m - pose[2, 3]))


def turn_between(start: Transform, end: Transform) -> Vector:
    """The shortest rotation from one pose to another, as a rotation vector in workspace axes."""
    return np.asarray(cv2.Rodrigues(end[:3, :3] @ start[:3, :3].T)[0], np.float64).ravel()


def coincide(one: Transform, other: Transform, within_m: float = 0.005) -> bool:
    """Whether two poses agree to this distance, a turn counting as its arc at 20 cm."""
    turn_rad = np.linalg.norm(turn_between(one, other))
    return bool(max(math.dist(one[:3, 3], other[:3, 3]), 0.2 * turn_rad) <= within_m)


def between(start: Transform, end: Transform, fraction: float) -> Transform:
    """The pose part of the way along a straight move, turning at a steady rate."""
    pose = start + fraction * (end - start)
    pose[:3, :3] = cv2.Rodrigues(fraction * turn_between(start, end))[0] @ start[:3, :3]
    return pose
