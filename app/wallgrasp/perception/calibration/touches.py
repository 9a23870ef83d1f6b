"""What touches of the fingertip measure: the fingertip itself, the table, and the board on it.

What touches is the middle of the lower finger's leading edge, on its underside.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wallgrasp.geometry.arm import nominal_tool_to_flange
from wallgrasp.geometry.arrays import Points, Transform, Vector
from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.geometry.poses import shifted, tool_pose
from wallgrasp.geometry.tool import Tool
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.perception.calibration.sheets import BOARD_CORNERS_M

WORKSPACE_CORNERS_M: Points = WORKSPACE_M * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

MAX_MISS_M = 0.0015
"""Between a touch and where the others say it should be."""
LEAST_NOISE_M = 0.0002
LEAST_SPREAD_RAD = math.radians(10)
"""Of the fingertip's touches. The suggested ones have 18°; the error grows as it shrinks."""
MAX_LENGTH_ERROR_M, MAX_OFFSET_ERROR_M = 0.06, 0.008
"""From the tool as drawn. A coupling and a force sensor only add length."""
MOUNTING_STEP_RAD, MOUNTING_SLACK_RAD = math.radians(45), math.radians(4)
MAX_UNEVENNESS_M = 0.001
MAX_CORNER_ERROR_M = 0.03
MAX_SLOPE_RAD = math.radians(5)
MAX_SCALE_ERROR = 0.01
MAX_BOARD_HEIGHT_M = 0.002


@dataclass(frozen=True, eq=False)
class Fit:
    transform: Transform
    misses_m: Vector
    """How far each touch is from it."""
    doubt_rad: float = 0.0
    """The standard error of the direction that it lends to the camera."""


def touch_point_m(tool: Tool) -> Vector:
    """In the tool's frame."""
    return np.array([0.0, 0.0, -tool.tip_thickness_m])


def touched_m(tool_poses: Sequence[Transform], tool: Tool) -> Points:
    return np.array([pose[:3, :3] @ touch_point_m(tool) + pose[:3, 3] for pose in tool_poses])


def fit_fingertip(flanges_to_base: Sequence[Transform], tool: Tool) -> Fit:
    """`tool_to_flange`, from touches of one point with the tool turned different ways."""
    poses = np.array(flanges_to_base)
    # Every touch has R·tip + t = point. Taking away the mean touch leaves only the tip unknown.
    turns = (poses[:, :3, :3] - poses[:, :3, :3].mean(axis=0)).reshape(-1, 3)
    shifts_m = (poses[:, :3, 3] - poses[:, :3, 3].mean(axis=0)).ravel()
    tip_m, _, _, singular = np.linalg.lstsq(turns, -shifts_m)
    if (spread_rad := singular[-1] / math.sqrt(len(poses))) < LEAST_SPREAD_RAD:
        raise PoorDataError(
            f"The touches are too alike: about one axis they spread {math.degrees(spread_rad):.0f}°"
            f", and {math.degrees(LEAST_SPREAD_RAD):.0f}° is needed. Both swing and tilt the tool "
            "further between them."
        )
    misses_m = np.linalg.norm((turns @ tip_m + shifts_m).reshape(-1, 3), axis=1)
    _require_agreement(misses_m, [f"Touch {k + 1}" for k in range(len(poses))])

    nominal = nominal_tool_to_flange(tool)
    (drawn_m,) = touched_m([nominal], tool)
    offset_m = math.hypot(*tip_m[:2])
    if (
        abs(offset_m - drawn_m[0]) > MAX_OFFSET_ERROR_M
        or abs(tip_m[2] - drawn_m[2]) > MAX_LENGTH_ERROR_M
    ):
        raise PoorDataError(
            f"What touched is {1000 * tip_m[2]:.0f} mm along the flange's axis and "
            f"{1000 * offset_m:.0f} mm off it, but the tool's fingertip should be at "
            f"{1000 * drawn_m[2]:.0f} and {1000 * drawn_m[0]:.0f} mm. Touch with the middle of the "
            "open lower finger, or correct [tool] in cell.toml."
        )
    mounted = tool_pose((0, 0, 0), _mounting_rad(tip_m), 0.0) @ nominal
    return Fit(shifted(mounted, tip_m - touched_m([mounted], tool)[0]), misses_m)


def fit_table(corners_m: Points) -> Fit:
    """`workspace_to_base`, from touches near the workspace's corners, in the base's frame."""
    centre_m = corners_m.mean(axis=0)
    up = np.linalg.svd(corners_m - centre_m)[2][-1]
    up = up * math.copysign(1.0, up[2])
    across = np.cross(np.eye(3)[np.abs(up).argmin()], up)
    level = np.eye(4)
    level[:3] = np.column_stack([across, np.cross(up, across), up, centre_m])
    level[:3, :2] /= np.linalg.norm(across)
    local_m = (corners_m - centre_m) @ level[:3, :3]

    _require_anticlockwise(local_m, WORKSPACE_CORNERS_M, "corners 1 to 4")
    square = _laid_over(WORKSPACE_CORNERS_M, local_m[:, :2])
    if (worst_m := square.misses_m.max()) > MAX_CORNER_ERROR_M:
        raise PoorDataError(
            f"Corner {square.misses_m.argmax() + 1} is {100 * worst_m:.0f} cm from the nearest "
            f"{100 * WORKSPACE_M:.0f} cm square. Mark the square out, and touch its corners."
        )
    if (uneven_m := np.abs(local_m[:, 2])).max() > MAX_UNEVENNESS_M:
        raise PoorDataError(
            f"One corner is {4000 * uneven_m.mean():.1f} mm off the plane of the other three. "
            "Touch the bare table at each, and check that it is flat."
        )
    if (slope_rad := math.acos(min(up[2], 1.0))) > MAX_SLOPE_RAD:
        raise PoorDataError(
            f"The table slopes {math.degrees(slope_rad):.0f}° from the arm's base. The arm must "
            f"stand upright on it, within {math.degrees(MAX_SLOPE_RAD):.0f}°."
        )
    # It can tilt about two axes, and each has half of the corners' spread to go by.
    doubt_rad = 2 * _noise_m(uneven_m, freedom=1) / float(np.linalg.norm(local_m))
    return Fit(level @ square.transform, uneven_m, doubt_rad)


def fit_board(corners_m: Points) -> Fit:
    """`board_to_workspace`, from touches of its corners A to D in the workspace's frame.

    The board is taken to lie flat, since the table's wider corners measure its slope better.
    """
    _require_anticlockwise(corners_m, BOARD_CORNERS_M, "corners A to D")
    centred_m = corners_m[:, :2] - corners_m[:, :2].mean(axis=0)
    scale = float(np.linalg.norm(centred_m) / np.linalg.norm(BOARD_CORNERS_M))
    height_m = float(corners_m[:, 2].mean())
    names = [f"Corner {letter}" for letter in "ABCD"]
    shape_m = _laid_over(scale * BOARD_CORNERS_M, corners_m[:, :2]).misses_m
    _require_agreement(np.hypot(shape_m, corners_m[:, 2] - height_m), names)
    if abs(scale - 1) > MAX_SCALE_ERROR:
        raise PoorDataError(
            f"The board measures {scale:.1%} of its true size. Print it at actual size, not "
            "fitted to the page."
        )
    if abs(height_m) > MAX_BOARD_HEIGHT_M:
        raise PoorDataError(
            f"The board is at a height of {1000 * height_m:.1f} mm. Tape it flat on the table, and "
            "rest the fingertip on it."
        )
    flat = _laid_over(BOARD_CORNERS_M, corners_m[:, :2])
    misses_m = np.hypot(flat.misses_m, corners_m[:, 2] - height_m)
    doubt_rad = _noise_m(misses_m, freedom=8) / float(np.linalg.norm(centred_m))
    return Fit(shifted(flat.transform, (0, 0, height_m)), misses_m, doubt_rad)


def _noise_m(misses_m: Vector, freedom: int) -> float:
    """So few touches can agree by luck, so no hand is taken to be better than a good one."""
    return max(math.sqrt((misses_m**2).sum() / freedom), LEAST_NOISE_M)


def _mounting_rad(tip_m: Vector) -> float:
    """Which side of the flange the lower finger is on. Bolt holes fix it better than touches."""
    measured_rad = math.atan2(tip_m[1], tip_m[0])
    bolted_rad = round(measured_rad / MOUNTING_STEP_RAD) * MOUNTING_STEP_RAD
    return bolted_rad if abs(measured_rad - bolted_rad) < MOUNTING_SLACK_RAD else measured_rad


def _laid_over(shape_m: Points, points_m: Points) -> Fit:
    """The slide and turn in the plane that best take a shape's (x, y) corners to the points."""
    shape, points = shape_m @ (1, 1j), points_m @ (1, 1j)
    turn_rad = float(np.angle(np.vdot(shape - shape.mean(), points - points.mean())))
    offsets = points - np.exp(1j * turn_rad) * shape
    origin = offsets.mean()
    return Fit(tool_pose((origin.real, origin.imag, 0.0), turn_rad, 0.0), np.abs(offsets - origin))


def _require_anticlockwise(points_m: Points, shape_m: Points, what: str) -> None:
    forwards_m = _laid_over(shape_m, points_m[:, :2]).misses_m.max()
    mirrored_m = _laid_over(shape_m * (1, -1), points_m[:, :2]).misses_m.max()
    if mirrored_m < forwards_m / 2:
        raise PoorDataError(f"Seen from above, {what} were touched clockwise. Go anticlockwise.")


def _require_agreement(misses_m: Vector, names: Sequence[str]) -> None:
    if (worst_m := misses_m.max()) > MAX_MISS_M:
        raise PoorDataError(
            f"{names[int(misses_m.argmax())]} is {1000 * worst_m:.1f} mm from where the others "
            f"put it, over the {1000 * MAX_MISS_M:g} mm allowed. Record it again."
        )
