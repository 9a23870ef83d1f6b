"""The workspace and the square grids laid over it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wallgrasp.geometry.arrays import Points

WORKSPACE_M = 0.40
"""The side of the square in which actions lie. Its corner is the origin and the table is z = 0."""
CENTRE_M = np.array([WORKSPACE_M / 2, WORKSPACE_M / 2, 0])


def outside_by_m(points_m: ArrayLike) -> NDArray[np.float64]:
    """How far each (x, y) lies past the workspace's nearest side: below zero inside it."""
    return np.asarray(np.abs(np.subtract(points_m, CENTRE_M[:2])).max(axis=-1) - WORKSPACE_M / 2)


@dataclass(frozen=True)
class Grid:
    """Square cells centred on the workspace. Columns follow x and rows follow y."""

    cells: int
    cell_m: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells, self.cells

    @property
    def origin_m(self) -> float:
        """The x, and the y, of the outer corner of cell (0, 0)."""
        return (WORKSPACE_M - self.cells * self.cell_m) / 2

    @cached_property
    def centres_m(self) -> NDArray[np.float64]:
        """The x of each column's centre, which is also the y of each row's."""
        return self.to_metres(np.arange(self.cells))

    def to_metres(self, index: ArrayLike) -> Points:
        """Workspace coordinates of (column, row) indices, which may be fractions."""
        return self.origin_m + (np.asarray(index, np.float64) + 0.5) * self.cell_m

    def to_index(self, points_m: ArrayLike) -> Points:
        """Fractional (column, row) indices, whole at a cell's centre."""
        return (np.asarray(points_m, np.float64) - self.origin_m) / self.cell_m - 0.5

    def window(self, side_m: float) -> tuple[slice, slice]:
        """The rows and columns of the central square of this side, cut to the grid."""
        border = max(0, round((self.cells - side_m / self.cell_m) / 2))
        span = slice(border, self.cells - border)
        return span, span


ACTION_GRID = Grid(cells=40, cell_m=0.01)
"""Where an action may lie: one Q value a cell and direction."""

MAP_GRID = Grid(cells=200, cell_m=0.005)
"""The height map. It reaches 30 cm past the workspace, where the tool starts and walls stand."""
