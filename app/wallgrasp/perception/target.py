"""Checks, by plain geometry, that a suggested patch of the map is an object that can be picked."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Field, Mask, Outline, Vector
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.loads import ONWARD_M, Top, doubt_about
from wallgrasp.perception.masks import EDGE_ERROR_M
from wallgrasp.perception.planes import fit_plane

# The product's range is 1 to 6 cm thick and 8 to 28 cm across; these allow for a camera's error.
THICKNESS_M = (0.006, 0.066)
ACROSS_M = (0.068, 0.305)
MAX_SLOPE_RAD = math.radians(12)
LEAST_FLAT_SHARE = 0.7
_LEAST_CELLS = 25


class NotATargetError(Exception):
    """Its text completes "The thing at (x, y) ..."."""


@dataclass(frozen=True, eq=False)
class Target:
    outline_m: Outline
    """Convex."""
    height_m: float
    mask: Mask
    """The cells inside the outline."""
    extent: Mask
    """Those, with its ragged edge, its dropouts and its own shadow: slide through, never land.

    Another thing's shadow on it is left out, and so counts as high as it could be.
    """
    doubt: str | None
    """Why it may not be moved, if it may not be alone."""

    @property
    def hidden(self) -> Mask:
        """The part of its top that lies in another thing's shadow."""
        return self.mask & ~self.extent

    @cached_property
    def _circle(self) -> tuple[cv2.typing.Point2f, float]:
        return cv2.minEnclosingCircle(self.outline_m.astype(np.float32))

    @property
    def centre_m(self) -> Vector:
        return np.array(self._circle[0])

    @property
    def radius_m(self) -> float:
        return self._circle[1]


def confirm_target(chart: HeightMap, suggested: Mask, walls: Mask) -> Target:
    """The flat object under a suggestion. Raises `NotATargetError` with the reason otherwise."""
    window = masks.surroundings(suggested, ONWARD_M)
    height_m, patch = chart.height_m[window], suggested[window]
    tolerance_m = max(0.005, 3 * chart.noise_m)
    surface_m = _top_surface(height_m, masks.shrunk(patch, EDGE_ERROR_M), tolerance_m)
    above_m = height_m - surface_m
    thickness_m = float(surface_m[patch].mean())
    if not THICKNESS_M[0] <= thickness_m <= THICKNESS_M[1]:
        raise NotATargetError(
            f"is {thickness_m * 100:.1f} cm thick, outside the range of 1 to 6 cm"
        )

    # Measured cells place the edge; the suggestion only fills in where there are none.
    level = np.abs(above_m) < min(tolerance_m, thickness_m / 2)
    top = np.zeros_like(suggested)
    near = masks.grown(patch, EDGE_ERROR_M / 2) & ~walls[window]
    top[window] = (patch & np.isnan(height_m)) | (level & near)
    top[window] = masks.opened(top[window], MAP_GRID.cell_m)
    if np.count_nonzero(top) < _LEAST_CELLS:
        raise NotATargetError("has no flat top")
    outline_m = masks.hull(masks.points_m(top))
    width_m, length_m = sorted(cv2.minAreaRect(outline_m.astype(np.float32))[1])
    if width_m < ACROSS_M[0] or length_m > ACROSS_M[1]:
        raise NotATargetError(
            f"measures {width_m * 100:.0f} × {length_m * 100:.0f} cm, "
            "outside the range of 8 to 28 cm"
        )

    mask = masks.inside(outline_m)
    ceiling_m = float(surface_m[patch].max()) + 2 * tolerance_m
    overshadowed = chart.unknown[window] & (chart.hidden_m[window] > ceiling_m)
    seen = Top(patch, mask[window], above_m, level, chart.raised[window], overshadowed, tolerance_m)
    # What the map takes for table may yet be a faint corner, or a dropout in the apron.
    faint = suggested & ~chart.raised & ~chart.unknown
    extent = mask | ((faint | _belongings(chart, outline_m, mask, ceiling_m)) & ~walls)
    extent[window] &= ~seen.hidden
    return Target(outline_m, thickness_m, mask, extent, doubt_about(seen))


def _top_surface(height_m: Field, core: Mask, tolerance_m: float) -> Field:
    """The plane of the top, over the whole window."""
    rows, columns = np.nonzero(core & ~np.isnan(height_m))
    if len(rows) < _LEAST_CELLS:
        raise NotATargetError("is too small, or gives too little depth, to measure")
    row0, column0 = rows.mean(), columns.mean()
    offsets_m = np.column_stack([columns - column0, rows - row0]) * MAP_GRID.cell_m
    plane = fit_plane(offsets_m, height_m[rows, columns])
    if np.mean(np.abs(plane.residuals_m) < tolerance_m) < LEAST_FLAT_SHARE:
        raise NotATargetError("has no flat top")
    if math.hypot(plane.slope_x, plane.slope_y) > math.tan(MAX_SLOPE_RAD):
        raise NotATargetError("does not lie flat on the table")
    x_m = (np.arange(height_m.shape[1]) - column0) * MAP_GRID.cell_m
    y_m = (np.arange(height_m.shape[0]) - row0) * MAP_GRID.cell_m
    return plane.over(x_m, y_m)


def shadow_of(outline_m: Outline, height_m: float, camera_m: Vector) -> Mask:
    """The table that a slab covers or hides."""
    stretch = camera_m[2] / max(camera_m[2] - height_m, 0.02)
    cast_m = camera_m[:2] + (outline_m - camera_m[:2]) * stretch
    return masks.inside(masks.hull(np.vstack([outline_m, cast_m])))


def _belongings(chart: HeightMap, outline_m: Outline, mask: Mask, ceiling_m: float) -> Mask:
    """Raised cells along the target's edge, and unseen ones that nothing taller accounts for."""
    shadow = masks.grown(shadow_of(outline_m, ceiling_m, chart.camera_m), 1.5 * EDGE_ERROR_M)
    edge = masks.grown(mask, EDGE_ERROR_M) & chart.raised & (chart.height_m < ceiling_m)
    return edge | (shadow & chart.unknown & (chart.hidden_m <= ceiling_m))
