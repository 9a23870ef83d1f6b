"""Tells the narrow end of a tapering object from a wall, which it can look like from above."""

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Mask
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.planes import fit_plane

LEAST_AREA_M2 = 0.005
LONGEST_TIP_M = 0.12
LEAST_BODY_SHARE = 0.3
LEAST_LEVEL_SHARE, LEAST_LEVEL_SHARE_OF_TIP = 0.97, 0.8


def mistaken_tips(chart: HeightMap, flat: Mask, standing: Mask) -> Mask:
    """Of a thing that stands alone, convex and level, the part marked fixed while the rest is flat.

    A wall fails one of these: it juts out beside the object, or makes a step with its top.
    """
    tips = np.zeros_like(flat)
    if not (masks.grown(flat, masks.EDGE_ERROR_M) & standing).any():
        return tips
    marked = (flat | standing | chart.raised).view(np.uint8)
    for rim in cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(rim) * MAP_GRID.cell_m**2 < LEAST_AREA_M2:
            continue
        thing = masks.inside(MAP_GRID.to_metres(rim[:, 0]))
        if _tapers(chart, thing, thing & flat & ~standing, thing & standing):
            tips |= thing & masks.grown(thing & standing, 2 * masks.EDGE_ERROR_M)
    return tips


def _tapers(chart: HeightMap, thing: Mask, body: Mask, fixed: Mask) -> bool:
    cells = np.count_nonzero(thing)
    if not fixed.any() or np.count_nonzero(body) < LEAST_BODY_SHARE * cells:
        return False
    if max(cv2.minAreaRect(masks.points_m(fixed).astype(np.float32))[1]) > LONGEST_TIP_M:
        return False
    if not (smooth := masks.opened(thing, MAP_GRID.cell_m)).any():
        return False
    inner = masks.shrunk(masks.convex(smooth), masks.EDGE_ERROR_M)
    measured = inner & ~np.isnan(chart.height_m)
    if not (measured & fixed).any():
        return False
    points_m = masks.points_m(measured)
    top = fit_plane(points_m - points_m.mean(axis=0), chart.height_m[measured])
    # Table within the hull, beside a wall that juts out, is off the plane too.
    level = np.abs(top.residuals_m) < max(0.004, 3 * chart.noise_m)
    of_tip = level[fixed[measured]].mean()
    return bool(level.mean() >= LEAST_LEVEL_SHARE and of_tip >= LEAST_LEVEL_SHARE_OF_TIP)
