"""What stays put from scene to scene in a cell that is calibrated: its camera and its paper."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Grey, Transform
from wallgrasp.geometry.poses import shifted, tool_pose
from wallgrasp.perception.calibration import sheets
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.optics import looking_at
from wallgrasp.sim.prints import Print
from wallgrasp.sim.things import CENTRE_M

VIEW_WIDTH_RAD = math.radians(65)
COARSER = 4
"""The printer's pixels are far finer than a camera needs."""
MARKERS_TO_WORKSPACE = {
    marker_id: tool_pose((*place_m, 0.0), 0.0, 0.0)
    for marker_id, place_m in zip(sheets.MARKER_IDS, ((0.28, -0.14), (-0.14, 0.28)), strict=True)
}


@dataclass(frozen=True, eq=False)
class Fittings:
    camera_to_workspace: Transform
    board_to_workspace: Transform | None = None

    @classmethod
    def usual(cls) -> Self:
        return cls(looking_at((*CENTRE_M, 0), 0.75, math.radians(45), math.radians(20)))

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Self:
        """A camera anywhere that the manual allows, roughly aimed, and the board laid by eye."""
        bearing_rad, tilt_rad = np.radians([rng.uniform(15, 75), rng.uniform(15, 40)])
        aim_m = *(CENTRE_M + rng.uniform(-0.02, 0.02, 2)), 0
        camera = looking_at(aim_m, rng.uniform(0.68, 0.8), bearing_rad, tilt_rad)
        roll = tool_pose((0, 0, 0), math.radians(rng.uniform(-5, 5)), 0.0)
        board_m = *(CENTRE_M + rng.uniform(-0.03, 0.03, 2)), 0
        return cls(camera @ roll, tool_pose(board_m, rng.uniform(-0.5, 0.5), 0.0))

    def bumped(self, slide_m: tuple[float, float, float], pan_rad: float = 0.0) -> Self:
        """The camera slid, and turned about the upright through it."""
        camera = shifted(self.camera_to_workspace, slide_m)
        camera[:3, :3] = tool_pose((0, 0, 0), pan_rad, 0.0)[:3, :3] @ camera[:3, :3]
        return replace(self, camera_to_workspace=camera)

    @property
    def prints(self) -> tuple[Print, ...]:
        places = (None, self.board_to_workspace), *MARKERS_TO_WORKSPACE.items()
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


@cache
def _coarse(marker_id: int | None) -> Grey:
    """A marker's sheet, or the board's."""
    sheet = sheets.board_sheet() if marker_id is None else sheets.marker_sheet(marker_id)
    share = 1 / COARSER
    return np.asarray(cv2.resize(sheet, None, None, share, share, cv2.INTER_AREA), np.uint8)
