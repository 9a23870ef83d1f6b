"""A height map with its meaning: which object is the target, and what could hold it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
import shapely

from wallgrasp.geometry.arrays import Mask, Outline, Points, Vector
from wallgrasp.geometry.compiled import compiled
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.geometry.poses import left_of
from wallgrasp.geometry.site import Site
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.masks import EDGE_ERROR_M
from wallgrasp.perception.target import Target

_LEAST_WALL_CELLS = 4
_WALL_SAMPLE_M = 0.03


@dataclass(frozen=True, eq=False)
class Wall:
    contact_m: Vector
    gap_m: float
    height_m: float
    fixture: str | None
    """The name, or else the number, of the listed fixture that it is."""


@dataclass(frozen=True, eq=False)
class Scene:
    map: HeightMap
    site: Site
    target: Target | None
    standing: Mask
    """Whatever looks fixed, down to walls too low for `map.raised`."""
    _walls_met: dict[tuple[float, float], tuple[float, Vector]] = field(
        default_factory=dict, init=False
    )

    @cached_property
    def walls(self) -> Mask:
        """The cells that may hold a target: the listed fixtures, or else all that stands."""
        if self.site.fixtures is not None:
            return masks.inside_any(fixture.outline_m for fixture in self.site.fixtures)
        return self.standing if self.target is None else self.standing & ~self.target.mask

    @cached_property
    def walls_m(self) -> Points:
        return masks.points_m(self.walls)

    def gap_m(self, direction: Vector, cells_m: Points | None = None) -> float:
        """How far the target can slide before it meets a wall, or other cells. May be infinite."""
        if cells_m is None:
            return self._first_wall(*direction)[0]
        return self._first_met(direction, cells_m)[0]

    def wall_ahead(self, direction: Vector) -> Wall | None:
        """The wall that the target would meet if it slid along a direction."""
        gap_m, contact_m = self._first_wall(*direction)
        if math.isinf(gap_m):
            return None
        if fixtures := self.site.fixtures:
            outlines = [shapely.Polygon(fixture.outline_m) for fixture in fixtures]
            index = int(shapely.distance(outlines, shapely.Point(contact_m)).argmin())
            name = fixtures[index].name or str(index + 1)
            return Wall(contact_m, gap_m, fixtures[index].height_m, name)
        near_m = self.walls_m[np.hypot(*(self.walls_m - contact_m).T) < _WALL_SAMPLE_M]
        columns, rows = np.rint(MAP_GRID.to_index(near_m)).astype(int).T
        # The upper part of the heights, since the cells at a wall's foot are partly table.
        heights_m = np.sort(np.nan_to_num(self.map.height_m[rows, columns]))
        return Wall(contact_m, gap_m, float(heights_m[3 * len(heights_m) // 4]), None)

    def wall_outline_m(self, wall: Wall) -> Outline:
        """The rim of the wall cells that are in one piece with its contact."""
        cell = MAP_GRID.to_index(wall.contact_m).tolist()
        rim = max(self._wall_rims, key=lambda rim: cv2.pointPolygonTest(rim, cell, True))
        return MAP_GRID.to_metres(cv2.approxPolyDP(rim, 1.2, True).reshape(-1, 2))

    @cached_property
    def _wall_rims(self) -> Sequence[cv2.typing.MatLike]:
        return cv2.findContours(self.walls.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[
            0
        ]

    def wall_bearing_rad(self, from_m: Vector, cells: int) -> float:
        """The direction from a point to the middle of the wall cells nearest to it."""
        offsets_m = self.walls_m - from_m
        nearest = np.argpartition(np.hypot(*offsets_m.T), min(cells, len(offsets_m) - 1))[:cells]
        x_m, y_m = offsets_m[nearest].mean(axis=0)
        return math.atan2(y_m, x_m)

    def table_ends_within(self, direction: Vector, distance_m: float) -> bool:
        """Whether the target's centre would pass the table's edge on such a slide."""
        if self.target is None or not self.map.void.any():
            return False
        line_m = self.target.centre_m + np.outer((0, distance_m), direction)
        return bool((masks.inside(line_m) & self.map.void).any())

    def _walls_across(self, direction: Vector) -> Points:
        """The wall cells well inside the target's lane: one that it slides along holds nothing."""
        if self.target is None:
            return self.walls_m
        left = left_of(direction)
        lane_m, aside_m = self.target.outline_m @ left, self.walls_m @ left
        inside = (aside_m > lane_m.min() + EDGE_ERROR_M) & (aside_m < lane_m.max() - EDGE_ERROR_M)
        return self.walls_m.compress(inside, axis=0)

    def _first_wall(self, x: float, y: float) -> tuple[float, Vector]:
        if (x, y) not in self._walls_met:
            direction = np.array([x, y])
            self._walls_met[x, y] = self._first_met(direction, self._walls_across(direction))
        return self._walls_met[x, y]

    def _first_met(self, direction: Vector, cells_m: Points) -> tuple[float, Vector]:
        """The distance to the first few of the cells in the target's way, and where one is."""
        if self.target is None or len(cells_m) < _LEAST_WALL_CELLS:
            return math.inf, np.full(2, np.nan)
        gaps_m = distances_behind(cells_m, self.target.outline_m, direction)
        cell = int(np.argpartition(gaps_m, _LEAST_WALL_CELLS - 1)[_LEAST_WALL_CELLS - 1])
        return float(gaps_m[cell]), cells_m[cell]


@compiled
def distances_behind(points_m: Points, outline_m: Outline, direction: Vector) -> Vector:
    """How far a convex outline must slide along a direction to reach each point, or infinity."""
    distances_m = np.empty(len(points_m))
    for k in range(len(points_m)):
        # Clip the ray that runs back from the point against each edge of the outline.
        enters_m, leaves_m = 0.0, np.inf
        for corner in range(len(outline_m)):
            x, y = outline_m[corner - 1]
            outward_x, outward_y = outline_m[corner, 1] - y, x - outline_m[corner, 0]
            outside = outward_x * (points_m[k, 0] - x) + outward_y * (points_m[k, 1] - y)
            closing = outward_x * direction[0] + outward_y * direction[1]
            if closing > 0:
                enters_m = max(enters_m, outside / closing)
            elif closing < 0:
                leaves_m = min(leaves_m, outside / closing)
            elif outside > 0:
                leaves_m = -1.0
            if enters_m > leaves_m:
                break
        distances_m[k] = enters_m if enters_m <= leaves_m else np.inf
    return distances_m
