"""Printed paper on the simulated table, as a colour camera sees it."""

from dataclasses import dataclass

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Grey, Mask, Rgb, Transform
from wallgrasp.wire.camera import Intrinsics

SUBPIXELS = 4
INK, PAPER = 0.04, 0.7
"""The light that each returns, of the most that the sensor can take."""
SHADING = 0.3
"""How much dimmer the light is on one side of the picture than on the other."""
BLUR_PX = 0.6
GAMMA = 2.2
GRAIN = 2.0
"""The sensor's noise, in grey levels."""


@dataclass(frozen=True, eq=False)
class Print:
    """Its frame has the origin in the middle of the paper, x to the right and y up the page."""

    image: Grey
    pixel_m: float
    print_to_workspace: Transform


def with_prints(
    color: Rgb,
    table: Mask,
    prints: tuple[Print, ...],
    lens: Intrinsics,
    camera_to_workspace: Transform,
    rng: np.random.Generator,
) -> Rgb:
    """`table` marks the pixels in which nothing stands in front of the table."""
    for sheet in prints:
        rows, columns = sheet.image.shape
        to_picture = _homography(sheet, lens, camera_to_workspace)
        corners = np.array([(0, 0, 1), (columns, 0, 1), (0, rows, 1), (columns, rows, 1)])
        corners = corners @ to_picture.T
        pixels, size = corners[:, :2] / corners[:, 2:], (lens.width, lens.height)
        left, top = (pixels.min(axis=0) - 3).clip(0, size).astype(int).tolist()
        right, bottom = (pixels.max(axis=0) + 4).clip(0, size).astype(int).tolist()
        if (corners[:, 2] <= 0).any() or left == right or top == bottom:
            continue

        window, half = (slice(top, bottom), slice(left, right)), (SUBPIXELS - 1) / 2
        zoom = np.diag([SUBPIXELS, SUBPIXELS, 1.0])
        zoom[:2, 2] = half - SUBPIXELS * left, half - SUBPIXELS * top
        size = right - left, bottom - top
        layers = np.dstack([sheet.image, np.full_like(sheet.image, 255)])
        fine = cv2.warpPerspective(layers, zoom @ to_picture, np.multiply(size, SUBPIXELS).tolist())
        fine = cv2.GaussianBlur(fine.astype(np.float32) / 255, (0, 0), BLUR_PX * SUBPIXELS)
        white, cover = cv2.split(cv2.resize(fine, size, interpolation=cv2.INTER_AREA))

        lit = 1 - SHADING * np.arange(left, right) / lens.width
        light = (INK * cover + (PAPER - INK) * white) * lit * table[window]
        behind = (color[window] / 255) ** GAMMA * (1 - cover * table[window])[..., None]
        seen = 255 * (behind + light[..., None]) ** (1 / GAMMA)
        grain = rng.normal(0, GRAIN, cover.shape) * cover * table[window]
        color = color.copy()
        color[window] = np.rint(seen + grain[..., None]).clip(0, 255)
    return color


def _homography(sheet: Print, lens: Intrinsics, camera_to_workspace: Transform) -> Transform:
    """From the print's pixels to the camera's."""
    (rows, columns), pixel_m = sheet.image.shape, sheet.pixel_m
    to_metres = np.diag([pixel_m, -pixel_m, 1.0])
    to_metres[:2, 2] = -pixel_m * (columns - 1) / 2, pixel_m * (rows - 1) / 2
    print_to_camera = np.linalg.inv(camera_to_workspace) @ sheet.print_to_workspace
    return np.asarray(lens.matrix @ print_to_camera[:3, (0, 1, 3)] @ to_metres)
