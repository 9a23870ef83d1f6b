"""A height map with its meaning: which object is the target, and what could hold it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wallgrasp.geometry.arrays import Mask, Outline, Points, Vector
from wallgrasp.geometry.compiled import compiled
from wallgrasp.geometry.site import Site
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.target import Target

_LEAST_WALL_CELLS = 4


@dataclass(frozen=True, eq=False)
class Scene:
    map: HeightMap
    site: Site
    target: Target | None
    standing: Mask
    """Whatever looks fixed, down to walls too low for `map.raised`."""

    @cached_property
    def walls_m(self) -> Points:
        """The cells that may hold a target: the listed fixtures, or else all that stands."""
        if self.site.fixtures is not None:
            return masks.points_m(
                masks.inside_any(fixture.outline_m for fixture in self.site.fixtures)
            )
        return masks.points_m(
            self.standing if self.target is None else self.standing & ~self.target.mask
        )

    def gap_m(self, direction: Vector, cells_m: Points | None = None) -> float:
        """How far the target can slide before it meets a wall, or other cells. May be infinite."""
        if self.target is None:
            return math.inf
        cells_m = self.walls_m if cells_m is None else cells_m
        gaps_m = distances_behind(cells_m, self.target.outline_m, direction)
        if len(gaps_m) < _LEAST_WALL_CELLS:
            return math.inf
        return float(np.partition(gaps_m, _LEAST_WALL_CELLS - 1)[_LEAST_WALL_CELLS - 1])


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
