"""The table from above. Training and serving both get theirs from `survey`."""

from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Field, Mask, Rgb, Vector
from wallgrasp.geometry.grid import CENTRE_M, MAP_GRID, WORKSPACE_M
from wallgrasp.geometry.site import Site
from wallgrasp.perception import masks
from wallgrasp.perception.depth import in_metres
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.holes import small_holes
from wallgrasp.perception.plausibility import check_view
from wallgrasp.perception.projection import paint, probe, sampling_stride, scatter
from wallgrasp.perception.table import fit_table
from wallgrasp.wire.camera import Intrinsics

RAISED_M = 0.008
"""One cell lower than this cannot be told from table."""
ALWAYS_RAISED_M = 0.014
"""However noisy the table."""
LOW_WALL_M = 0.0035
"""A patch 2.5 cm across that averages more than this, and more than the noise, is not table."""


@dataclass(frozen=True, eq=False)
class HeightMap:
    """Arrays on `MAP_GRID`. "Not seen" is kept apart from "table"."""

    height_m: Field
    """The highest point measured in each cell; NaN where there is none."""
    raised: Mask
    """Measured, and clearly above the table."""
    unknown: Mask
    """Not measured, not a small hole in the table and not in a declared apron."""
    void: Mask
    """Past the table's edge."""
    top_m: Field
    """How high each cell could be: its height if raised, up to infinity if unknown, else 0."""
    hidden_m: Field
    """For an unknown cell, how high the shadow of something else reaches there."""
    color: Rgb | None
    noise_m: float
    camera_m: Vector


def survey(frame: Frame, site: Site) -> HeightMap:
    """The height map of a frame. Raises `InputError` if its depth and its pose disagree."""
    camera_to_workspace = frame.camera_to_workspace
    workspace_to_camera = np.asarray(np.linalg.inv(camera_to_workspace), np.float64)
    camera_m = camera_to_workspace[:3, 3]
    depth_m, color, lens = _resample(frame, float(np.linalg.norm(camera_m - CENTRE_M)))
    check_view(depth_m, lens, camera_to_workspace)

    height_m, pixels = scatter(depth_m, lens, camera_to_workspace)
    table = fit_table(height_m)
    height_m -= table.height_m
    unseen = np.isnan(height_m)
    measured_m = np.where(unseen, 0, height_m)
    raised = _raised(measured_m, table.noise_m) & ~unseen

    in_apron = apron_cells(site.apron_m)
    ceiling_m, hidden_m, void = probe(depth_m, lens, workspace_to_camera, pixels, ~in_apron)
    # A gap between samples, as on a far or slanting table, is seen to be empty down to z = 0.
    gaps = unseen & ((ceiling_m > 0) | void)
    gaps &= ~small_holes(gaps, raised)
    void &= gaps
    unknown = gaps & ~void & ~in_apron
    top_m = np.where(unknown, ceiling_m, np.maximum(measured_m, RAISED_M) * raised)
    if color is not None:
        color = paint(color, pixels, *depth_m.shape)
    chart = HeightMap(
        height_m, raised, unknown, void, top_m, hidden_m, color, table.noise_m, camera_m
    )
    return _with_fixtures(chart, site)


def _resample(frame: Frame, distance_m: float) -> tuple[Field, Rgb | None, Vector]:
    """Depth in metres, no finer than the map needs, and colour; both free of distortion."""
    intrinsics = frame.camera.intrinsics
    stride = min(sampling_stride(intrinsics.fx, max(distance_m, 0.2)), min(frame.depth.shape) // 16)
    depth_m = in_metres(frame.depth[::stride, ::stride], frame.camera.depth_scale_m)
    # One memory layout, so that `paint` is compiled once.
    color = None if frame.color is None else np.require(frame.color, requirements=("C", "W"))
    if any(intrinsics.distortion or ()):
        sources = _undistortion(intrinsics, stride, depth_m.shape)
        depth_m = np.asarray(cv2.remap(depth_m, *sources, cv2.INTER_NEAREST), np.float32)
        if color is not None:
            small = cv2.resize(color, depth_m.shape[::-1], interpolation=cv2.INTER_NEAREST)
            color = np.asarray(cv2.remap(small, *sources, cv2.INTER_NEAREST), np.uint8)
    return (
        depth_m,
        color,
        np.array([intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy]) / stride,
    )


@lru_cache(maxsize=4)
def _undistortion(
    intrinsics: Intrinsics, stride: int, shape: tuple[int, int]
) -> tuple[Field, Field]:
    matrix = intrinsics.matrix / np.array([[stride], [stride], [1]])
    columns, rows = cv2.initUndistortRectifyMap(
        matrix, np.array(intrinsics.distortion), np.eye(3), matrix, shape[::-1], cv2.CV_32FC1
    )
    return np.asarray(columns, np.float32), np.asarray(rows, np.float32)


def _raised(height_m: Field, noise_m: float) -> Mask:
    # Among a map's 40,000 cells, a few pass four times the noise in every frame.
    clear_m = max(RAISED_M, min(5 * noise_m, ALWAYS_RAISED_M))
    # Clipped, so that a tall thing does not lift the average of the table beside it.
    patch_m = cv2.blur(height_m.clip(-clear_m, clear_m), (5, 5))
    low_wall = (patch_m > max(LOW_WALL_M, 2.9 * noise_m)) & (
        height_m > max(LOW_WALL_M, 1.5 * noise_m)
    )
    return np.asarray(low_wall | (height_m > clear_m))


@lru_cache(maxsize=8)
def apron_cells(apron_m: float) -> Mask:
    apron = np.zeros(MAP_GRID.shape, bool)
    apron[MAP_GRID.window(WORKSPACE_M + 2 * apron_m)] = True
    apron[MAP_GRID.window(WORKSPACE_M)] = False
    return apron


def _with_fixtures(chart: HeightMap, site: Site) -> HeightMap:
    """A listed fixture is there, seen or not."""
    for fixture in site.fixtures or ():
        inside = masks.inside(fixture.outline_m)
        height_m = np.where(inside, np.fmax(chart.height_m, fixture.height_m), chart.height_m)
        chart = replace(
            chart,
            height_m=height_m,
            raised=chart.raised | inside,
            unknown=chart.unknown & ~inside,
            void=chart.void & ~inside,
            top_m=np.where(inside, np.maximum(height_m, RAISED_M), chart.top_m),
        )
    return chart
