"""What the camera covers of the workspace and of the apron around it, in figures and pictures."""

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Mask, Rgb, Vector
from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.geometry.site import Site
from wallgrasp.perception import rays
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.touches import WORKSPACE_CORNERS_M
from wallgrasp.perception.drawing import ACTION, INK, WHITE
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.heightmap import apron_cells, survey

LEAST_SEEN = 0.8
"""Of the workspace. A bolted wall may shade the rest."""
ZOOM = 4
HATCHING = (22, 26, 33), (150, 120, 55)

_CELLS_M = rays.at_level(np.stack(np.meshgrid(*[MAP_GRID.centres_m] * 2), -1).reshape(-1, 2))


def seen(frame: Frame) -> Mask:
    """The map cells that the guard need not take on trust."""
    return ~survey(frame, Site()).unknown


def workspace_share(cells: Mask) -> float:
    """Raises `PoorDataError` if it is too little to work with."""
    share = float(cells[MAP_GRID.window(WORKSPACE_M)].mean())
    if share < LEAST_SEEN:
        raise PoorDataError(
            f"The camera measures {share:.0%} of the workspace, and needs {LEAST_SEEN:.0%}. Aim it "
            "at the middle, move it further off, or teach a park that is out of its view."
        )
    return share


def apron_share(cells: Mask, apron_m: float) -> float:
    apron = apron_cells(apron_m)
    return float(cells[apron].mean()) if apron.any() else 1.0


def draw_coverage(frame: Frame) -> Rgb:
    """The whole map from above, x to the right and y up, hatched where it is not seen."""
    assert frame.color is not None
    size = (ZOOM * MAP_GRID.cells,) * 2
    pixels = rays.project(_CELLS_M, frame.camera.intrinsics, frame.camera_to_workspace)
    sources = cv2.resize(pixels.reshape(*MAP_GRID.shape, 2).astype(np.float32), size)
    photograph = cv2.remap(frame.color, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR)
    hatching = np.array(HATCHING, np.uint8)[(np.indices(size).sum(axis=0) % 16 < 3).astype(int)]
    visible = seen(frame).repeat(ZOOM, axis=0).repeat(ZOOM, axis=1)
    return np.ascontiguousarray(np.where(visible[..., None], photograph, hatching)[::-1])


def draw_aim(frame: Frame, point_m: Vector | None) -> Rgb:
    """The colour picture, with the workspace and perhaps a point where its pose puts them."""
    assert frame.color is not None
    picture = np.asarray(cv2.resize(frame.color, None, fx=2, fy=2), np.uint8)
    marks_m = WORKSPACE_CORNERS_M if point_m is None else np.vstack([WORKSPACE_CORNERS_M, point_m])
    pixels = rays.project(
        rays.at_level(marks_m), frame.camera.intrinsics, frame.camera_to_workspace
    )
    marks = np.rint((2 * pixels + 0.5).clip(-1e4, 1e4)).astype(np.int32)
    for color, width in ((INK, 4), (WHITE, 2)):
        cv2.polylines(picture, [marks[:4]], True, color, width, cv2.LINE_AA)
    for mark in marks[4:].tolist():
        for color, width in ((INK, 7), (ACTION, 3)):
            cv2.circle(picture, mark, 18, color, width, cv2.LINE_AA)
    return picture
