"""The camera's pose, from pictures of the board."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from wallgrasp.geometry.arrays import Field, Points, Rgb, Transform, Vector
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.sheets import BOARD, CROSSINGS_M, SQUARE_M
from wallgrasp.perception.rays import at_level, distortion, on_table, project
from wallgrasp.wire.camera import Intrinsics

LEAST_CROSSINGS = 20
"""Of 24."""
MAX_DOUBT_M = 0.008
"""From 0.75 m, that tilts the workspace's corners by about 3 mm."""
ZOOM = 2
"""At 640 × 480 a marker's cells are two or three pixels wide, too few for the detector."""
SQUARE_PX = 72
"""In the picture of the board as if from straight above, where the crossings are measured."""


@dataclass(frozen=True, eq=False)
class Sighting:
    camera_to_board: Transform
    residual_m: float
    """The root mean square, on the board, between its crossings and where they were seen."""
    doubt_m: float
    doubt_rad: float
    """Standard errors of the camera's position and direction, if the residuals are all noise."""


def sight_board(colors: Sequence[Rgb], lens: Intrinsics) -> Sighting:
    """`colors` are pictures of one still scene, the size of the lens. Raises `PoorDataError`."""
    grey = _mean_grey(colors)
    points_m, pixels = _crossings(grey)
    if len(pixels) < LEAST_CROSSINGS:
        raise PoorDataError(
            f"The camera sees {len(pixels)} of the board's {len(CROSSINGS_M)} inner corners, and "
            f"needs {LEAST_CROSSINGS}. Uncover the board, keep glare off it, and have the camera "
            "within 0.8 m and 40° of upright."
        )
    pixels = _sharpen(grey, points_m, lens, _solve(points_m, pixels, lens))
    camera_to_board = _solve(points_m, pixels, lens)

    misses_px = project(points_m, lens, camera_to_board) - pixels
    noise_px = math.sqrt((misses_px**2).sum() / (misses_px.size - 6))
    doubts = noise_px * _sensitivity(points_m, lens, camera_to_board)
    if doubts[0] > MAX_DOUBT_M:
        raise PoorDataError(
            f"The board fits its picture to {noise_px:.2f} pixels, which leaves the camera's "
            f"position uncertain by {1000 * doubts[0]:.0f} mm. Tape it flat, light it evenly, and "
            "mount the camera 0.6 to 0.8 m away, tilted 15° or more."
        )
    misses_m = on_table(pixels, lens, camera_to_board) - points_m[:, :2]
    residual_m = math.sqrt((misses_m**2).sum(axis=1).mean())
    return Sighting(camera_to_board, residual_m, *doubts.tolist())


def snapped(pixel: Vector, color: Rgb) -> Vector:
    """A click on the board means its nearest crossing, which a person can find on the paper."""
    _, pixels = _crossings(_mean_grey([color]))
    if len(pixels) < 2:
        return pixel
    nearest, other = pixels[np.linalg.norm(pixels - pixel, axis=1).argsort()[:2]]
    return np.asarray(nearest) if math.dist(nearest, pixel) < math.dist(nearest, other) else pixel


def _mean_grey(colors: Sequence[Rgb]) -> Field:
    greys = [cv2.cvtColor(color, cv2.COLOR_RGB2GRAY) for color in colors]
    return np.asarray(np.mean(greys, axis=0), np.float32)


def _crossings(grey: Field) -> tuple[Points, Points]:
    large = cv2.resize(grey, None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_CUBIC)
    settings = cv2.aruco.CharucoParameters()
    settings.minMarkers, settings.tryRefineMarkers = 1, True
    detector = cv2.aruco.CharucoDetector(BOARD, settings)
    pixels, ids, _, _ = detector.detectBoard(large.clip(0, 255).astype(np.uint8))
    if ids is None:
        return np.empty((0, 3)), np.empty((0, 2))
    seen = (np.asarray(pixels, np.float64).reshape(-1, 2) + 0.5) / ZOOM - 0.5
    return at_level(CROSSINGS_M[np.ravel(ids)]), seen


def _sharpen(grey: Field, points_m: Points, lens: Intrinsics, rough: Transform) -> Points:
    """Find each crossing again with the slant taken out, which would otherwise bias it.

    A crossing looks the same turned half round, whatever the blur and the exposure. So a patch
    matches its own half turn at twice the crossing's offset from the patch's middle.
    """
    reach, step_m = SQUARE_PX // 7, SQUARE_M / SQUARE_PX
    axis_m = step_m * np.arange(-reach, reach + 1)
    around_m = at_level(np.stack(np.meshgrid(axis_m, axis_m), -1).reshape(-1, 2))
    found_m = points_m.copy()
    for point_m in found_m:
        for _ in range(4):
            where = project(point_m + around_m, lens, rough).T[::-1]
            patch = map_coordinates(grey, where, order=1).reshape(len(axis_m), -1)
            slopes = np.reshape(np.gradient(patch + patch[::-1, ::-1], step_m)[::-1], (2, -1))
            point_m[:2] -= np.linalg.lstsq(slopes.T, (patch - patch[::-1, ::-1]).ravel())[0]
    return project(found_m, lens, rough)


def _solve(points_m: Points, pixels: Points, lens: Intrinsics) -> Transform:
    camera = points_m, pixels, lens.matrix, distortion(lens)
    _, turn, shift = cv2.solvePnP(*camera, flags=cv2.SOLVEPNP_IPPE)
    turn, shift = cv2.solvePnPRefineLM(*camera, turn, shift)
    board_to_camera = np.eye(4)
    board_to_camera[:3, :3], board_to_camera[:3, 3] = cv2.Rodrigues(turn)[0], shift.ravel()
    return np.asarray(np.linalg.inv(board_to_camera), np.float64)


def _sensitivity(points_m: Points, lens: Intrinsics, camera_to_board: Transform) -> Vector:
    """The standard errors of position and direction for each pixel of noise."""
    in_camera_m = (points_m - camera_to_board[:3, 3]) @ camera_to_board[:3, :3]
    still = np.zeros(3)
    slopes = cv2.projectPoints(in_camera_m, still, still, lens.matrix, distortion(lens))[1][:, :6]
    variances = np.linalg.inv(slopes.T @ slopes).diagonal()
    return np.sqrt([variances[3:].sum(), variances[:3].sum()])
