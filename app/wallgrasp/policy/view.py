"""What the network is shown: the middle of the height map, at 1 cm, in bytes."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.geometry.grid import MAP_GRID, Grid
from wallgrasp.perception.heightmap import HeightMap

VIEW_GRID = Grid(cells=80, cell_m=0.01)
HEIGHT, TOP, SEEN, VOID, COLOR = 0, 1, 2, 3, slice(4, 7)
CHANNELS = 7
HEIGHT_RANGE_M = (-0.008, 0.094)
"""Steps of 0.4 mm over the range in which tables, low walls and targets lie."""
TOP_RANGE_M = 0.4

type View = NDArray[np.uint8]
"""Rows × columns × `CHANNELS` on `VIEW_GRID`. Colour is all zero for a frame without any."""

_WINDOW = MAP_GRID.window(VIEW_GRID.cells * VIEW_GRID.cell_m)


def view_of(chart: HeightMap) -> View:
    height_m = chart.height_m[_WINDOW]
    seen = ~np.isnan(height_m)
    seen_share = _halved(seen.astype(np.float32))
    low_m, high_m = HEIGHT_RANGE_M
    mean_m = _halved(np.where(seen, height_m, 0).clip(low_m, high_m)) / np.maximum(seen_share, 0.25)
    view = np.zeros((*VIEW_GRID.shape, CHANNELS), np.uint8)
    view[..., HEIGHT] = (mean_m - low_m) * (255 / (high_m - low_m)) + 0.49
    view[..., TOP] = _halved(np.sqrt(np.minimum(chart.top_m[_WINDOW], TOP_RANGE_M))) * (
        255 / TOP_RANGE_M**0.5
    )
    view[..., SEEN] = seen_share * 255
    view[..., VOID] = coverage(chart.void)
    if chart.color is not None:
        view[..., COLOR] = cv2.resize(
            chart.color[_WINDOW], VIEW_GRID.shape, interpolation=cv2.INTER_AREA
        )
    return view


def coverage(mask: Mask) -> NDArray[np.uint8]:
    """How much of each view cell a mask on the map covers, from 0 to 255."""
    return np.asarray(
        cv2.resize(mask[_WINDOW] * np.uint8(255), VIEW_GRID.shape, interpolation=cv2.INTER_AREA),
        np.uint8,
    )


def on_map(chance: Field) -> Field:
    """A chance on the view's grid, on the map's. It is zero outside the view."""
    field = np.zeros(MAP_GRID.shape, np.float32)
    field[_WINDOW] = cv2.resize(chance, field[_WINDOW].shape, interpolation=cv2.INTER_LINEAR)
    return field


def _halved(field: Field) -> Field:
    return np.asarray(cv2.resize(field, VIEW_GRID.shape, interpolation=cv2.INTER_AREA), np.float32)
