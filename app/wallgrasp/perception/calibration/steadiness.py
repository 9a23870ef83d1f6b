"""Has the camera moved since it was calibrated?

The table's plane shows a lift or a tilt. A slide or a pan leaves the plane as it was, so two
markers taped beside the workspace are watched too.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Grey, Points, Rgb, Vector
from wallgrasp.geometry.grid import CENTRE_M, outside_by_m
from wallgrasp.perception import rays
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.sheets import DICTIONARY, MARKER_IDS, MARKER_M
from wallgrasp.perception.calibration.touches import WORKSPACE_CORNERS_M
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.planes import fit_plane
from wallgrasp.perception.table import MAX_CORRECTION_M
from wallgrasp.wire.calibration import Landmarks, Marker

MAX_SHIFT_M = 0.004
"""Of a marker on the table."""
MAX_RISE_M = 0.006
"""Of the table at a corner of the workspace."""
SEARCH_M = 0.05
"""How far around its place a marker is looked for."""
LEAST_APART_M = 0.3
BAND_M = 0.025
LEAST_TABLE_SHARE = 0.3
"""With less of the table bare, the markers alone are judged."""

_AXIS_M = np.linspace(-0.3, 0.3, 30)
_SAMPLES_M = rays.at_level(np.stack(np.meshgrid(_AXIS_M, _AXIS_M), -1).reshape(-1, 2))


def note_landmarks(frames: Sequence[Frame]) -> Landmarks:
    """What frames of the cleared table show, to hold later ones to. Raises `PoorDataError`."""
    rises_m = [rise_m for rise_m in map(_table_rise_m, frames) if rise_m is not None]
    if not rises_m or np.abs(rise_m := np.mean(rises_m, axis=0)).max() > MAX_CORRECTION_M:
        raise PoorDataError(
            f"The depth picture does not show the table within {1000 * MAX_CORRECTION_M:g} mm of "
            "where it was touched. Clear the table; if it is clear, recalibrate the camera's depth "
            "in RealSense Viewer."
        )
    frame = frames[-1]
    found = {} if frame.color is None else _markers_in(_grey(frame.color))
    places_m = {
        marker_id: rays.on_table(pixels, frame.camera.intrinsics, frame.camera_to_workspace)
        for marker_id, pixels in found.items()
    }
    _require_well_placed([corners_m.mean(axis=0) for corners_m in places_m.values()])
    markers = (Marker(id=key, corners_m=places_m[key].tolist()) for key in sorted(places_m))
    return Landmarks(markers=tuple(markers), table_rise_m=rise_m.tolist())


def disturbance(frame: Frame, landmarks: Landmarks) -> str | None:
    """Why this frame's pose can no longer be trusted, and what to do; or None."""
    shifts_m = [
        shift_m for marker in landmarks.markers if (shift_m := _shift_m(frame, marker)) is not None
    ]
    if shifts_m and max(shifts_m) > MAX_SHIFT_M:
        return (
            f"The camera or a marker has moved: the marker appears {1000 * max(shifts_m):.0f} mm "
            "from its place. Calibrate the camera again."
        )
    if (rise_m := _table_rise_m(frame)) is not None:
        change_m = np.abs(rise_m - landmarks.table_rise_m).max()
        if change_m > MAX_RISE_M:
            return (
                f"The camera has moved: the table appears {1000 * change_m:.0f} mm from its "
                "height. Calibrate the camera again."
            )
    if not shifts_m:
        return (
            "The camera sees neither marker, so it may have moved. Uncover one and light it, or "
            "calibrate the camera again."
        )
    return None


def _require_well_placed(centres_m: Sequence[Vector]) -> None:
    if len(centres_m) < len(MARKER_IDS):
        raise PoorDataError(
            f"The camera sees {len(centres_m)} of the {len(MARKER_IDS)} markers. Tape both to the "
            "table, beside the workspace and wholly in the picture."
        )
    if outside_by_m(centres_m).min() < 0:
        raise PoorDataError(
            "A marker is in the workspace, where objects would hide it. Move it out."
        )
    if math.dist(*centres_m) < LEAST_APART_M:
        raise PoorDataError(
            f"The markers are under {100 * LEAST_APART_M:.0f} cm apart. Put them on opposite "
            "sides of the workspace."
        )


def _shift_m(frame: Frame, marker: Marker) -> float | None:
    """None if it is not seen. Only its surroundings are searched, which is many times quicker."""
    if frame.color is None:
        return None
    lens, pose = frame.camera.intrinsics, frame.camera_to_workspace
    corners_m = np.array(marker.corners_m)
    around_m = corners_m + (corners_m - corners_m.mean(axis=0)) * 2 * SEARCH_M / MARKER_M
    window = rays.project(rays.at_level(around_m), lens, pose).clip(0, (lens.width, lens.height))
    (left, top), (right, bottom) = window.min(axis=0).astype(int), window.max(axis=0).astype(int)
    patch = frame.color[top:bottom, left:right]
    if not patch.size or (pixels := _markers_in(_grey(patch)).get(marker.id)) is None:
        return None
    seen_m = rays.on_table(pixels + np.array([left, top]), lens, pose)
    return float(np.linalg.norm(seen_m - corners_m, axis=1).mean())


def _markers_in(grey: Grey) -> dict[int, Points]:
    settings = cv2.aruco.DetectorParameters()
    settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 15
    corners, ids, _ = cv2.aruco.ArucoDetector(DICTIONARY, settings).detectMarkers(grey)
    return {
        int(marker_id): np.asarray(pixels, np.float64).reshape(4, 2)
        for marker_id, pixels in zip(() if ids is None else np.ravel(ids), corners, strict=True)
        if marker_id in MARKER_IDS
    }


def _grey(color: Rgb) -> Grey:
    return np.asarray(cv2.cvtColor(color, cv2.COLOR_RGB2GRAY), np.uint8)


def _table_rise_m(frame: Frame) -> Vector | None:
    """The height at which depth puts the table at the workspace's corners. None if it is hidden."""
    lens, pose = frame.camera.intrinsics, frame.camera_to_workspace
    pixels = rays.project(_SAMPLES_M + CENTRE_M, lens, pose).round()
    pixels = pixels[rays.in_picture(pixels, lens)]
    if not len(pixels):
        return None
    columns, rows = pixels.astype(int).T
    depth_m = frame.depth[rows, columns, None] * frame.camera.depth_scale_m
    points_m = pose[:3, 3] + depth_m * rays.rays(pixels, lens, pose) - CENTRE_M
    points_m = points_m[np.abs(points_m[:, 2]) < BAND_M]
    if len(points_m) < LEAST_TABLE_SHARE * len(_SAMPLES_M):
        return None
    plane = fit_plane(np.ascontiguousarray(points_m[:, :2]), points_m[:, 2].astype(np.float32))
    from_centre_m = WORKSPACE_CORNERS_M - CENTRE_M[:2]
    return np.asarray(plane.height_m + from_centre_m @ (plane.slope_x, plane.slope_y))
