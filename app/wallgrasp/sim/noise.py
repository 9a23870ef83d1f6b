"""Turns a perfect picture into one like a stereo depth camera's."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field, Mask, Rgb
from wallgrasp.sim.layout import SensorNoise

WARP_SIZE_M = 0.08
GLINT_SIZE_M = 0.015
EDGE_M = 0.015
"""A jump in depth between neighbouring pixels that makes an edge."""
RAMP_WIDTH_M = 0.008
FLYING_M = 0.03


def noisy_depth_mm(
    depth_m: Field, raised: Mask, focal_px: float, noise: SensorNoise, rng: np.random.Generator
) -> NDArray[np.uint16]:
    """Whole millimetres, zero where missing. `raised` marks what is not table."""
    rows, columns = depth_m.shape
    pixel_m = max(float(np.median(depth_m[::8, ::8])), 0.3) / focal_px

    def blobs(size_m: float) -> Field:
        """Smooth noise of unit spread, correlated over about `size_m`."""
        step_px = max(1.0, 1.5 * size_m / pixel_m)
        coarse = rng.standard_normal(
            (int(rows / step_px) + 2, int(columns / step_px) + 2), np.float32
        )
        smooth = cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)
        return np.asarray(smooth / smooth[::4, ::4].std(), np.float32)

    def patches(share: float, within: Mask, size_m: float) -> Mask:
        if share == 0 or not within.any():
            return np.zeros_like(within)
        field = blobs(size_m)
        return np.asarray(within & (field < np.quantile(field[within][::7], share)))

    seen = depth_m > 0
    missing = ~seen | _blind_strips(depth_m, focal_px * noise.baseline_m)
    missing |= patches(noise.top_dropout, raised, rng.uniform(0.006, 0.025))
    missing |= patches(noise.table_dropout, ~raised, 0.008)

    width_px = 2 * max(1, round(RAMP_WIDTH_M / pixel_m / 2)) + 1
    edges = (
        cv2.morphologyEx(depth_m, cv2.MORPH_GRADIENT, np.ones((width_px,) * 2, np.uint8))
        > 2 * EDGE_M
    )
    ramps = patches(noise.ramp_share, edges, 0.05)
    depth_m = np.where(ramps, cv2.blur(depth_m, (width_px,) * 2), depth_m)

    depth_m += noise.blotch_m * blobs(noise.blotch_size_m) + noise.warp_m * blobs(WARP_SIZE_M)
    if noise.glint_m:
        glare = blobs(GLINT_SIZE_M)
        depth_m += noise.glint_m * blobs(GLINT_SIZE_M) * (glare > 2)
        missing |= glare > 2.7
    if noise.flying_share:
        flying = rng.integers(depth_m.size, size=round(noise.flying_share * depth_m.size))
        depth_m.flat[flying] += rng.normal(0, FLYING_M, len(flying))
    depth_m[missing] = 0
    return np.asarray(np.rint(depth_m.clip(0) * 1000), np.uint16)


def _blind_strips(depth_m: Field, disparity_px_m: float) -> Mask:
    """Pixels that the second camera, to the right, cannot see past something nearer."""
    seen_at = np.arange(depth_m.shape[1], dtype=np.float32) - disparity_px_m / np.where(
        depth_m > 0, depth_m, np.inf
    )
    leftmost_to_the_right = np.minimum.accumulate(seen_at[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(seen_at > leftmost_to_the_right + 0.5)


def noisy_color(color: Rgb, rng: np.random.Generator) -> Rgb:
    """Softened by the lens, and a pixel or so out of line with the depth."""
    slip = np.column_stack([np.eye(2), rng.normal(0, color.shape[1] / 640, 2)])
    return np.asarray(
        cv2.warpAffine(color, slip, color.shape[1::-1], borderMode=cv2.BORDER_REPLICATE), np.uint8
    )
