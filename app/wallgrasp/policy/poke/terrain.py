"""Where an object could be slid to, and how far that is around what stands on the table."""

import math
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from wallgrasp.geometry.arrays import Field, Mask, Outline, Points, Vector
from wallgrasp.geometry.grid import MAP_GRID, Grid
from wallgrasp.geometry.outlines import centroid_m, evened
from wallgrasp.geometry.poke import MAX_PUSH_M, MAX_STROKE_M
from wallgrasp.geometry.poses import left_of
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks

GRID = Grid(cells=44, cell_m=0.01)
"""Of the object's centroid: the workspace, and a little around it."""
CELLS_M = np.stack(np.meshgrid(GRID.centres_m, GRID.centres_m), axis=-1)
BLOCKED_COST = 8
"""Times its length, of a slide that does not fit. Finite, since an object may start at a wall."""
TIGHT_COST, TIGHT_M = 2.5, 0.03
"""Of one that passes this near a wall, whose end can be lost in the object's own ragged edge."""
RIM_POINTS = 32
CLEARANCE_M = 0.016
"""Between cells' centres. It covers the error of an edge, and that of a predicted move."""
SLIM_M = 0.015
"""A slim part this near a thick one is its edge. Any other is taken for noise."""
LANDING_M = 0.03
"""About how far behind an object the fingertips come down."""
_STEPS = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1])
_STEP_LENGTHS = np.hypot(*_STEPS.T)
_REACHED = np.rint(GRID.to_index(CELLS_M.reshape(-1, 1, 2))).astype(int) + _STEPS
_STARTS, _WAYS = np.nonzero(((_REACHED >= 0) & (GRID.cells > _REACHED)).all(axis=2))
_ENDS = _REACHED[_STARTS, _WAYS] @ (1, GRID.cells)
_FIRST_EDGES = np.searchsorted(_STARTS, np.arange(GRID.cells**2 + 1))


def under[Value: np.generic](field: NDArray[Value], points_m: Points) -> NDArray[Value]:
    """The map's values at points, … × 2, which are taken to its edge if beyond it."""
    cells = np.rint(MAP_GRID.to_index(points_m)).astype(np.intp).clip(0, MAP_GRID.cells - 1)
    return np.asarray(field[cells[..., 1], cells[..., 0]])


def around_cells(mask: Mask, offsets_m: Points) -> Mask:
    """Offsets × `GRID`: a mask on the map, that far from each cell."""
    stride = round(GRID.cell_m / MAP_GRID.cell_m)
    side = stride * GRID.cells
    corners = np.rint(MAP_GRID.to_index(CELLS_M[0, 0] + offsets_m)).astype(int)
    corners = corners.clip(0, MAP_GRID.cells - side)
    return np.array(
        [mask[y : y + side : stride, x : x + side : stride] for x, y in corners.tolist()]
    )


class Terrain:
    """For a guard's target, turned as it is now. It only plans: the guard judges each poke."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self.centre_m = centroid_m(guard.target.outline_m)
        self.rim_m = evened(guard.target.outline_m, RIM_POINTS) - self.centre_m
        raised = guard.obstacles.in_the_way
        thick = masks.opened(raised, MAP_GRID.cell_m)
        low_walls = guard.scene.standing & ~self.fringe
        self.solid: Mask = (
            raised & (masks.grown(thick, SLIM_M) | low_walls)
        ) | guard.obstacles.keep_out

    @cached_property
    def fringe(self) -> Mask:
        """Specks here are most likely the target's own ragged edge, and will leave with it."""
        return masks.grown(self._guard.target.extent, SLIM_M)

    @cached_property
    def tops_m(self) -> Field:
        """What the tool must clear, once the target has gone from where it is."""
        gone = self.fringe & ~masks.grown(self.solid, masks.EDGE_ERROR_M)
        return np.where(gone, np.float32(0), self._guard.obstacles.without_target_m)

    def run_ups_m(self, touch_m: Points, direction: Points) -> Vector:
        """For each line, the shortest run-up with room for the fingertips, or infinity."""
        tool, obstacles = self._guard.scene.site.tool, self._guard.obstacles
        backs_m = np.arange(0.01, MAX_STROKE_M + 0.01, MAP_GRID.cell_m)
        across_m = left_of(direction) * (tool.finger_width_m / 2 + 0.004)
        lines_m = (
            touch_m[:, None] - (backs_m[:, None] - tool.finger_thickness_m) * direction[:, None]
        )
        points_m = lines_m + np.array([-1, 0, 1])[:, None, None, None] * across_m[:, None]
        taken = (under(~obstacles.free_table, points_m)).any(axis=0)
        barred = (under(obstacles.without_target_m > 0, points_m)).any(axis=0)
        # The fingers are this many samples deep, and may pass over the target's shadow alone.
        deep = round(2 * tool.finger_thickness_m / MAP_GRID.cell_m)
        windows = np.lib.stride_tricks.sliding_window_view(taken, deep + 1, axis=1)[:, 1:]
        fits = ~(windows.any(axis=2) | taken[:, : -deep - 1])
        fits &= ~np.logical_or.accumulate(barred, axis=1)[:, deep + 1 :]
        return np.where(fits.any(axis=1), backs_m[1:][fits.argmax(axis=1)], np.inf)

    def bumps(self, moves: Points, goal_m: Outline) -> Mask:
        """Whether each move (x, y, turn) grazes something, more than start or goal must."""
        if not self.solid.any():
            return np.zeros(len(moves), bool)
        outside, inside = (
            cv2.distanceTransform(each.view(np.uint8), cv2.DIST_L2, 3)
            for each in (~self.solid, self.solid)
        )
        apart_m = np.asarray((outside - inside) * MAP_GRID.cell_m, np.float32)
        now_m, then_m = (
            float(under(apart_m, rim_m).min())
            for rim_m in (self.rim_m + self.centre_m, evened(goal_m, RIM_POINTS))
        )
        least_m = min(CLEARANCE_M, now_m - 0.001)
        # A goal may touch a wall, but that is no reason to graze the wall's end on the way.
        if np.linalg.norm(centroid_m(goal_m) - self.centre_m) < MAX_PUSH_M:
            least_m = min(least_m, max(then_m, 0.0))

        partly = np.multiply.outer([0.3, 0.65, 1], moves)
        rims_m = (self.rim_m @ (1, 1j)) * np.exp(1j * partly[..., 2:])
        rims_m += ((self.centre_m + partly[..., :2]) @ (1, 1j))[..., None]
        return np.asarray(under(apart_m, rims_m[..., None].view(float)).min(axis=(0, 2)) < least_m)

    def is_taken(self, outline_m: Outline) -> bool:
        inner = masks.shrunk(masks.inside(outline_m), 1.5 * masks.EDGE_ERROR_M)
        return bool((inner & self.solid).any())

    @cached_property
    def free(self) -> Mask:
        """On `GRID`: where the object fits."""
        return self._avoids(masks.grown(self.solid, masks.EDGE_ERROR_M))

    def _avoids(self, near: Mask) -> Mask:
        body_m = np.vstack([self.rim_m, 0.6 * self.rim_m[::2], 0.25 * self.rim_m[::8]])
        return ~np.asarray(around_cells(near, body_m).any(axis=0))

    def ways_from_here_m(self) -> Field:
        return self._ways_m(self._slides, self.centre_m)

    def detours_to_m(self, goal_m: Vector) -> Field | None:
        """On `GRID`: how much longer the way to a goal is than a straight line. None if nowhere."""
        if not self.solid.any():
            return None
        straight_m = np.linalg.norm(CELLS_M - goal_m, axis=-1)
        # Steps on a grid overstate a slanting line a little, and so does rounding its ends.
        detours_m = self._ways_m(self._slides.T, goal_m) - 1.03 * straight_m - GRID.cell_m
        return np.asarray(detours_m.clip(0), np.float32)

    def _ways_m(self, slides: csr_array, source_m: Vector) -> Field:
        column, row = np.rint(GRID.to_index(source_m)).astype(int).clip(0, GRID.cells - 1)
        ways_m = dijkstra(slides, indices=row * GRID.cells + column)
        return np.asarray(ways_m, np.float32).reshape(GRID.shape)

    @cached_property
    def _slides(self) -> csr_array:
        """From each cell to its neighbours. A slide needs room for the tool behind the object."""
        tool, tops_m = self._guard.scene.site.tool, self.tops_m
        tall = masks.grown(tops_m > tool.finger_length_m, tool.linkage_width_m / 2)
        no_room = tall | masks.grown(tops_m > 0, tool.finger_width_m / 2)
        ahead = _STEPS / _STEP_LENGTHS[:, None]
        behind_m = ((self.rim_m @ ahead.T).min(axis=0) - LANDING_M)[:, None] * ahead
        blocked = around_cells(no_room, behind_m).reshape(len(_STEPS), -1)[_WAYS, _STARTS]
        blocked |= ~self.free.flat[_ENDS]
        roomy = self._avoids(masks.grown(self._guard.scene.walls, TIGHT_M))
        costs = np.select([blocked, roomy.flat[_ENDS]], [BLOCKED_COST, 1], TIGHT_COST)
        costs_m = costs * GRID.cell_m * _STEP_LENGTHS[_WAYS]
        return csr_array((costs_m, _ENDS, _FIRST_EDGES), shape=(self.free.size,) * 2)


def sampled(field: Field, x_m: NDArray[np.float32], y_m: NDArray[np.float32]) -> Field:
    """A field on `GRID`, between its cells."""
    columns, rows = (np.atleast_2d(GRID.to_index(m)).astype(np.float32) for m in (x_m, y_m))
    values = cv2.remap(field, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, np.float32).reshape(x_m.shape)
