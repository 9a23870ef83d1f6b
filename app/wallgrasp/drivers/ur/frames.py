"""Between 4 × 4 matrices of an x-forward tool and the UR's poses of a z-forward TCP."""

import cv2
import numpy as np

from wallgrasp.drivers.ur.messages import Six
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.arrays import Transform

TCP_TO_TOOL = np.array([[0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1.0]])
"""The TCP is the open lower fingertip, with z along the fingers as the flange's is."""


def to_ur(transform: Transform) -> Six:
    # Not cv2.Rodrigues, which is inexact near a half turn, just where a tool pointing down lies.
    matrix = transform[:3, :3]
    skew = (matrix - matrix.T)[(2, 0, 1), (1, 2, 0)]
    axis = np.linalg.eigh(matrix + matrix.T)[1][:, -1] if matrix.trace() < 0 else skew
    axis = axis / (np.linalg.norm(axis) or 1.0)
    angle_rad = np.arctan2(skew @ axis, matrix.trace() - 1)
    return [*transform[:3, 3].tolist(), *(angle_rad * axis).tolist()]


def from_ur(pose: Six) -> Transform:
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = cv2.Rodrigues(np.array(pose[3:], float))[0], pose[:3]
    return transform


def tcp_to_flange(arm: Arm) -> Transform:
    return np.asarray(arm.tool_to_flange @ TCP_TO_TOOL)


def tcp_pose(arm: Arm, tool_to_workspace: Transform) -> Six:
    """What the controller is sent, and the pendant shows, for a pose of the tool."""
    return to_ur(arm.workspace_to_base @ tool_to_workspace @ TCP_TO_TOOL)
