"""A UR arm standing in a cell, and whether it can follow a Motion."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Field, Mask, Points, Transform
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.geometry.kinematics import (
    MODELS,
    Angles,
    Branch,
    Links,
    Transforms,
    branch_of,
    link_frames,
    nearest_turn,
    solve,
)
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.route import routes
from wallgrasp.geometry.tool import Tool

SPACING_M = 0.03
CLEARANCE_M = 0.03
"""Between the arm's skin and the table, or whatever stands on it."""
SINGULAR_RAD = math.radians(8)
"""Nearer than this to a straight elbow or wrist, a slow tool needs fast joints."""
SHOULDER_MARGIN_M = 0.05
"""The same, for the wrist's distance from the column above the base that it cannot enter."""
ELBOW_LIMIT_RAD = math.radians(160)
"""Folded further, the forearm meets the upper arm's joints."""
PEDESTAL_M = 0.20
"""What stands this near the base's axis is the arm itself."""


def nominal_tool_to_flange(tool: Tool) -> Transform:
    """The tool as drawn: fingers along the flange's z, and the lower one on its +x side."""
    length_m = tool.finger_length_m + tool.linkage_length_m
    return np.array(
        [[0, 0, -1, tool.opening_m / 2], [0, 1, 0, 0], [1, 0, 0, length_m], [0, 0, 0, 1.0]]
    )


@dataclass(frozen=True, eq=False)
class Arm:
    """What calibration finds out about an arm."""

    model: str
    tool_to_flange: Transform
    workspace_to_base: Transform = field(default_factory=lambda: np.eye(4))
    park_joints_rad: Angles | None = None
    """They fix the branch that the arm stays in."""
    payload_kg: float = 1.0
    payload_centre_m: tuple[float, float, float] = (0.0, 0.0, 0.06)
    """In the flange's frame."""

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"there is no arm {self.model!r}; choose from {', '.join(MODELS)}")

    @property
    def links(self) -> Links:
        return MODELS[self.model]

    @property
    def is_cb3(self) -> bool:
        return not self.model.endswith("e")

    def flange_to_base(self, tool_to_workspace: Transforms) -> Transforms:
        return self.workspace_to_base @ tool_to_workspace @ np.linalg.inv(self.tool_to_flange)

    def tool_to_workspace(self, flange_to_base: Transform) -> Transform:
        return np.linalg.inv(self.workspace_to_base) @ flange_to_base @ self.tool_to_flange

    def joints(self, tool_to_workspace: Transforms, branch: Branch) -> Angles:
        return solve(self.links, self.flange_to_base(tool_to_workspace), branch)


def arm_objection(
    arm: Arm, motion: Motion, tool: Tool, start_rad: Angles, heights_m: Field | None = None
) -> str | None:
    """Why the arm cannot follow a Motion from these joints, or None if it can.

    `heights_m`, on the map, is what the arm must clear besides the table.
    """
    links, branch = arm.links, branch_of(arm.links, start_rad)
    start = arm.tool_to_workspace(link_frames(links, start_rad)[-1])
    for route in filter(None, routes(motion, start, tool, SPACING_M)):
        joints_rad = arm.joints(np.array([pose for _, pose in route]), branch)
        for what, where in _troubles(arm, joints_rad, start_rad, heights_m).items():
            if where.any():
                phase, pose = route[where.argmax()]
                x_m, y_m = pose[:2, 3]
                return f"the arm {what} with the tool at ({x_m:.2f}, {y_m:.2f}) m during '{phase}'"
    return None


def _troubles(
    arm: Arm, joints_rad: Angles, start_rad: Angles, heights_m: Field | None
) -> dict[str, Mask]:
    if (unreachable := np.isnan(joints_rad).any(axis=1)).any():
        return {"would be out of reach": np.asarray(unreachable)}
    joints_rad = np.unwrap(np.vstack([start_rad, joints_rad]), axis=0)[1:]
    links, frames = arm.links, link_frames(arm.links, joints_rad)
    elbow_rad = np.abs(nearest_turn(joints_rad, np.zeros(6))[:, 2])
    spine_m = _spine_m(links, frames)
    beyond_base = np.hypot(spine_m[..., 0], spine_m[..., 1]) > PEDESTAL_M
    base_to_workspace = np.linalg.inv(arm.workspace_to_base)
    spine_m = spine_m @ base_to_workspace[:3, :3].T + base_to_workspace[:3, 3]
    room_m = np.where(beyond_base, spine_m[..., 2] - links.radius_m - CLEARANCE_M, np.inf)
    troubles = {
        "would be at full stretch": elbow_rad < SINGULAR_RAD,
        "would fold into itself": elbow_rad > ELBOW_LIMIT_RAD,
        "would pass over its own base": np.hypot(*frames[:, 4, :2, 3].T)
        < links.d4 + SHOULDER_MARGIN_M,
        "would straighten its wrist": np.abs(np.sin(joints_rad[:, 4])) < math.sin(SINGULAR_RAD),
        "would reach a joint's limit": (np.abs(joints_rad) > math.tau - SINGULAR_RAD).any(axis=1),
        "would come too near the table": (room_m < 0).any(axis=1),
    }
    if heights_m is not None:
        below_m = _tallest_near(heights_m, spine_m, links.radius_m + SPACING_M)
        troubles["would come too near an obstacle"] = (room_m < below_m).any(axis=1)
    return troubles


def _spine_m(links: Links, frames: Transforms) -> Points:
    """For each posture, points along the upper arm, forearm and wrist, in the base's frame."""
    shoulder, elbow, *wrists = np.moveaxis(frames[:, :5, :3, 3], 1, 0)
    # The upper arm runs beside the plane of these frames, about as far out as wrist 2.
    aside = links.d4 * frames[:, 0, :3, 2]
    bones = [
        (shoulder + aside, elbow + aside, 12),
        (elbow, wrists[0], 12),
        (wrists[0], wrists[1], 4),
        (wrists[1], wrists[2], 3),
    ]
    return np.concatenate([np.linspace(a, b, count, axis=1) for a, b, count in bones], axis=1)


def _tallest_near(heights_m: Field, points_m: Points, radius_m: float) -> Field:
    """Zero for points whose surroundings lie off the map."""
    reach = math.ceil(radius_m / MAP_GRID.cell_m)
    square = np.ones((2 * reach + 1,) * 2, np.uint8)
    grown_m = cv2.dilate(np.pad(heights_m, reach + 1), square)
    cells = np.rint(MAP_GRID.to_index(points_m[..., :2])).astype(int) + reach + 1
    columns, rows = np.moveaxis(cells.clip(0, len(grown_m) - 1), -1, 0)
    return np.asarray(grown_m[rows, columns], np.float32)
