"""Forward and inverse kinematics of the UR arms, from their nominal dimensions.

A calibrated arm differs by 1 to 2 mm, so these judge reach and clearance, and the controller
solves the poses that the arm is sent to.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Angles = NDArray[np.float64]
"""… × 6 joint angles in radians, from the base to wrist 3."""

type Transforms = NDArray[np.float64]
"""… × 4 × 4."""


@dataclass(frozen=True)
class Links:
    """Classic Denavit-Hartenberg lengths, and how thick the arm is."""

    d1: float
    a2: float
    a3: float
    d4: float
    d5: float
    d6: float
    radius_m: float
    """Of a capsule that holds the forearm or a wrist joint."""


MODELS = {
    "UR3": Links(0.1519, -0.24365, -0.21325, 0.11235, 0.08535, 0.0819, 0.045),
    "UR5": Links(0.089159, -0.425, -0.39225, 0.10915, 0.09465, 0.0823, 0.055),
    "UR10": Links(0.1273, -0.612, -0.5723, 0.163941, 0.1157, 0.0922, 0.065),
    "UR3e": Links(0.15185, -0.24355, -0.2132, 0.13105, 0.08535, 0.0921, 0.045),
    "UR5e": Links(0.1625, -0.425, -0.3922, 0.1333, 0.0997, 0.0996, 0.055),
    "UR10e": Links(0.1807, -0.6127, -0.57155, 0.17415, 0.11985, 0.11655, 0.065),
}


@dataclass(frozen=True)
class Branch:
    """Which of a pose's eight solutions the arm is in. A straight move never changes it."""

    shoulder: int
    elbow: int
    wrist: int


def link_frames(links: Links, joints_rad: Angles) -> Transforms:
    """… × 6 × 4 × 4: each link's frame in the base's. The last is the flange."""
    cos, sin = np.cos(joints_rad), np.sin(joints_rad)
    a = np.array([0, links.a2, links.a3, 0, 0, 0])
    sin_twist = np.array([1, 0, 0, 1, -1, 0])
    cos_twist = 1 - np.abs(sin_twist)
    frames = np.zeros((*cos.shape, 4, 4))
    frames[..., 0, :] = np.stack([cos, -sin * cos_twist, sin * sin_twist, a * cos], -1)
    frames[..., 1, :] = np.stack([sin, cos * cos_twist, -cos * sin_twist, a * sin], -1)
    frames[..., 2, 1], frames[..., 2, 2] = sin_twist, cos_twist
    frames[..., 2, 3] = links.d1, 0, 0, links.d4, links.d5, links.d6
    frames[..., 3, 3] = 1
    for link in range(1, 6):
        frames[..., link, :, :] = frames[..., link - 1, :, :] @ frames[..., link, :, :]
    return frames


def branch_of(links: Links, joints_rad: Angles) -> Branch:
    wrist_m = link_frames(links, joints_rad)[4, :2, 3]
    outward_m = wrist_m @ (np.cos(joints_rad[0]), np.sin(joints_rad[0]))
    sides = -outward_m, np.sin(joints_rad[2]), np.sin(joints_rad[4])
    return Branch(*(1 if side >= 0 else -1 for side in sides))


def solve(links: Links, flange_to_base: Transforms, branch: Branch) -> Angles:
    """The joints for each pose, in -π to π. They hold NaN where it is out of reach."""
    x6, y6, z6, flange = (flange_to_base[..., :3, column] for column in range(4))
    wrist = flange - links.d6 * z6
    with np.errstate(invalid="ignore", divide="ignore"):
        swing = np.arccos(links.d4 / np.hypot(wrist[..., 0], wrist[..., 1]))
        q1 = np.arctan2(wrist[..., 1], wrist[..., 0]) + np.pi / 2 + branch.shoulder * swing
        x1 = np.stack([np.cos(q1), np.sin(q1), 0 * q1], -1)
        z1 = np.stack([np.sin(q1), -np.cos(q1), 0 * q1], -1)
        q5 = branch.wrist * np.arccos(np.vecdot(z6, z1).clip(-1, 1))
        q6 = np.arctan2(-branch.wrist * np.vecdot(y6, z1), branch.wrist * np.vecdot(x6, z1))
        z4 = -np.sin(q6)[..., None] * x6 - np.cos(q6)[..., None] * y6

        # What remains is a two-link arm in the upright plane through x1.
        end = wrist - links.d5 * z4
        out, up = np.vecdot(end, x1), end[..., 2] - links.d1
        fold = (out**2 + up**2 - links.a2**2 - links.a3**2) / (2 * links.a2 * links.a3)
        q3 = branch.elbow * np.arccos(fold)
    q2 = np.arctan2(up, out) - np.arctan2(links.a3 * np.sin(q3), links.a2 + links.a3 * np.cos(q3))
    q4 = np.arctan2(np.vecdot(z4, x1), -z4[..., 2]) - q2 - q3
    return nearest_turn(np.stack([q1, q2, q3, q4, q5, q6], -1), np.zeros(6))


def nearest_turn(joints_rad: Angles, near_rad: Angles) -> Angles:
    """The same posture, with whole turns added to bring each joint within π of `near_rad`."""
    return near_rad + (joints_rad - near_rad + np.pi) % (2 * np.pi) - np.pi
