"""Names for arrays, each fixing a shape and a convention."""

import numpy as np
from numpy.typing import NDArray

type Transform = NDArray[np.float64]
"""A rigid 4 × 4 matrix in metres. A variable's name gives its direction."""

type Vector = NDArray[np.float64]
"""One point or direction: (x, y) or (x, y, z)."""

type Points = NDArray[np.float64]
"""N × 2 or N × 3 points in metres."""

type Outline = NDArray[np.float64]
"""N × 2 corners of a polygon in the workspace, in metres, the first not repeated."""

type Field = NDArray[np.float32]
"""One number for each pixel or map cell, indexed [row, column]. On a map, rows follow y."""

type Mask = NDArray[np.bool_]
"""One truth value for each pixel or map cell."""

type Grey = NDArray[np.uint8]
"""A rows × columns picture, from 0 for black to 255 for white."""

type Rgb = NDArray[np.uint8]
"""A rows × columns × 3 picture: red, green, blue."""
