"""A Scene as the heights that the tool must stay above."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from wallgrasp.geometry.arrays import Field, Mask, Vector
from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import RAISED_M
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import Target

SIDE_MARGIN_M = 0.01
TOP_MARGIN_M = 0.005
TARGET_MARGIN_M = 0.005
"""Less, since the target's extent already takes in its ragged edge, and each millimetre left here
is lost from the push."""
CLEAR_EDGED_M = 0.02
"""A thinner target's edge can be lost in the noise, so it gets the full side margin."""
TABLE_M = -0.003
"""Low enough for the fingertip to slide over."""
VOID_M = 0.003
"""High enough to stop the fingertip and nothing else: there is no table here to slide on."""


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Height fields on the map, margins included."""

    scene: Scene
    keep_out: Mask
    others: Mask
    """Where something other than the target stands, or could."""
    without_target_m: Field
    with_target_m: Field

    @cached_property
    def things(self) -> Mask:
        """Where something other than the target is seen to stand."""
        return self.others & (self.scene.map.raised | self.scene.standing)

    @cached_property
    def in_the_way(self) -> Mask:
        """Those, and unseen space that is more than the ragged rim of something."""
        return self.things | masks.opened(self.others & self.scene.map.unknown, MAP_GRID.cell_m)

    @cached_property
    def free_table(self) -> Mask:
        return self.with_target_m < 0

    @cached_property
    def beyond_the_map(self) -> list[tuple[str, shapely.Geometry, float]]:
        """The parts of zones and fixtures that the fields cannot hold: name, ground and top."""
        site, low_m, high_m = self.scene.site, MAP_GRID.origin_m, WORKSPACE_M - MAP_GRID.origin_m
        declared = [("a keep-out zone", outline_m, math.inf) for outline_m in site.keep_out_m]
        declared += [
            ("a fixture", fixture.outline_m, fixture.height_m + TOP_MARGIN_M)
            for fixture in site.fixtures or ()
        ]
        # Less the margin, which a zone just on the map lends to the space just off it.
        mapped = shapely.box(low_m, low_m, high_m, high_m).buffer(-SIDE_MARGIN_M)
        parts = ((name, shapely.Polygon(each) - mapped, top_m) for name, each, top_m in declared)
        return [part for part in parts if not part[1].is_empty]

    def name(self, at_m: Vector, target_counts: bool) -> str:
        """What makes the field high at a point, in an operator's words."""
        chart, target = self.scene.map, self.scene.target
        if np.abs(MAP_GRID.to_index(at_m) - (MAP_GRID.cells - 1) / 2).max() > MAP_GRID.cells / 2:
            return "space beyond the height map"
        reach_m = SIDE_MARGIN_M + MAP_GRID.cell_m
        column, row = MAP_GRID.to_index(at_m).round().astype(int)
        cells = round(reach_m / MAP_GRID.cell_m)
        near = (
            slice(max(row - cells, 0), row + cells + 1),
            slice(max(column - cells, 0), column + cells + 1),
        )
        if self.keep_out[near].any():
            return "a keep-out zone"
        if (self.others[near] & ~chart.unknown[near]).any():
            return "an obstacle"
        if target_counts and target is not None and target.extent[near].any():
            return "the target or its shadow"
        if self.others[near].any():
            return "unseen space"
        return "the table's edge" if chart.void[near].any() else "the table"


def find_obstacles(scene: Scene, target: Target | None) -> Obstacles:
    chart = scene.map
    keep_out = masks.inside_any(scene.site.keep_out_m)
    extent = np.zeros_like(keep_out) if target is None else target.extent
    others = (chart.raised | chart.unknown | scene.standing) & ~extent
    top_m = np.full(MAP_GRID.shape, TABLE_M, np.float32)
    top_m[chart.void] = VOID_M
    np.putmask(top_m, others, np.maximum(chart.top_m, RAISED_M) + TOP_MARGIN_M)
    top_m[keep_out] = np.inf
    without_target_m = np.asarray(cv2.dilate(top_m, masks.disc(SIDE_MARGIN_M)), np.float32)
    with_target_m = without_target_m.copy()
    if target is not None:
        margin_m = TARGET_MARGIN_M if target.height_m >= CLEAR_EDGED_M else SIDE_MARGIN_M
        near = masks.grown(extent, margin_m)
        np.maximum(with_target_m, target.height_m + TOP_MARGIN_M, out=with_target_m, where=near)
    return Obstacles(scene, keep_out, others, without_target_m, with_target_m)
