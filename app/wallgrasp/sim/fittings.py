"""What stays put from scene to scene in a cell that is calibrated: its camera and its paper."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from wallgrasp.geometry.arrays import Grey, Transform
from wallgrasp.geometry.poses import heading, shifted, tool_pose
from wallgrasp.perception.calibration import sheets
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.optics import looking_at
from wallgrasp.sim.prints import Print
from wallgrasp.sim.things import CENTRE_M

VIEW_WIDTH_RAD = math.radians(65)
COARSER = 4
"""The printer's pixels are far finer than a camera needs."""
MARKER_DISTANCE_M, MARKER_SIDES_RAD = 0.33, np.radians([-110, 110])
"""From the workspace's middle, and from the way that the camera faces."""


@dataclass(frozen=True, eq=False)
class Fittings:
    camera_to_workspace: Transform
    markers_to_workspace: Mapping[int, Transform]
    board_to_workspace: Transform | None = None

    @classmethod
    def usual(cls) -> Self:
        bearing_rad = math.radians(45)
        camera = looking_at((*CENTRE_M, 0), 0.75, bearing_rad, math.radians(20))
        return cls(camera, _markers(bearing_rad))

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Self:
        """A camera 0.7 to 0.8 m away and tilted 15° to 40°; the board laid by eye."""
        bearing_rad, tilt_rad = np.radians([rng.uniform(15, 75), rng.uniform(15, 40)])
        aim_m = *(CENTRE_M + rng.uniform(-0.02, 0.02, 2)), 0
        camera = looking_at(aim_m, rng.uniform(0.7, 0.8), bearing_rad, tilt_rad)
        roll = tool_pose((0, 0, 0), math.radians(rng.uniform(-5, 5)), 0.0)
        board_m = *(CENTRE_M + rng.uniform(-0.03, 0.03, 2)), 0
        board = tool_pose(board_m, rng.uniform(-0.5, 0.5), 0.0)
        return cls(camera @ roll, _markers(bearing_rad), board)

    def without_board(self) -> Self:
        return replace(self, board_to_workspace=None)

    def bumped(self, slide_m: ArrayLike, pan_rad: float = 0.0) -> Self:
        """The camera slid, and turned about the upright through it."""
        camera = shifted(self.camera_to_workspace, slide_m)
        camera[:3, :3] = tool_pose((0, 0, 0), pan_rad, 0.0)[:3, :3] @ camera[:3, :3]
        return replace(self, camera_to_workspace=camera)

    @property
    def prints(self) -> tuple[Print, ...]:
        places = (None, self.board_to_workspace), *self.markers_to_workspace.items()
        return tuple(
            Print(_coarse(marker_id), COARSER * sheets.PIXEL_M, place)
            for marker_id, place in places
            if place is not None
        )

    def applied_to(self, layout: Layout) -> Layout:
        return replace(
            layout,
            camera_to_workspace=self.camera_to_workspace,
            view_width_rad=VIEW_WIDTH_RAD,
            calibration_error=np.eye(4),
        )


def _markers(bearing_rad: float) -> dict[int, Transform]:
    """One at each side of the picture."""
    return {
        key: tool_pose((*CENTRE_M, 0) + MARKER_DISTANCE_M * heading(bearing_rad + side_rad), 0, 0)
        for key, side_rad in zip(sheets.MARKER_IDS, MARKER_SIDES_RAD, strict=True)
    }


@cache
def _coarse(marker_id: int | None) -> Grey:
    """A marker's sheet, or the board's."""
    sheet = sheets.board_sheet() if marker_id is None else sheets.marker_sheet(marker_id)
    share = 1 / COARSER
    return np.asarray(cv2.resize(sheet, None, None, share, share, cv2.INTER_AREA), np.uint8)
