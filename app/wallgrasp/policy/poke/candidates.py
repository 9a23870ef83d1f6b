"""Many pokes at once: the lines along which an outline can be poked, and where each meets it."""

import math
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from wallgrasp.geometry.arrays import Outline, Points, Vector
from wallgrasp.geometry.outlines import centroid_m
from wallgrasp.geometry.poke import MAX_PUSH_M, Poke
from wallgrasp.geometry.poses import heading, left_of
from wallgrasp.geometry.tool import Tool
from wallgrasp.perception.scene import distances_behind

DIRECTIONS = 24
LANES = np.array([0, -0.15, 0.15, -0.35, 0.35, -0.6, 0.6, -0.8, 0.8])
"""From the line through the centroid, as shares of the way to the outline's right or left."""
PUSHES_M = np.array([MAX_PUSH_M, 0.035, 0.022, 0.012, 0.006])
FEELERS = np.array([0, -0.5, 0.5, -1.2, 1.2])
"""In widths of a finger from its middle: the pad, and the edge to either side of it."""
MOST_RECESS_M = 0.03
_FAR_M = 1.0


@dataclass(frozen=True, eq=False)
class Pokes:
    """One row a poke."""

    touch_m: Points
    """Where the fingertips' middle is as the pad meets the outline."""
    angle_rad: Vector
    push_m: Vector
    recess_m: Points
    """At each of `FEELERS`, how far the outline then lies beyond the pad."""

    @classmethod
    def along(
        cls, outline_m: Outline, angle_rad: float, asides_m: Vector, push_m: float, tool: Tool
    ) -> Self:
        """Parallel ones, whose lines pass this far to the left of the workspace's origin."""
        ahead = heading(angle_rad)[:2]
        left = left_of(ahead)
        lanes_m = (asides_m[:, None] + FEELERS * tool.finger_width_m).reshape(-1, 1)
        free_m = distances_behind(lanes_m * left - _FAR_M * ahead, outline_m, -ahead)
        free_m = free_m.reshape(len(asides_m), -1).clip(max=2 * _FAR_M)
        met_m = free_m[:, :3].min(axis=1, keepdims=True)
        return cls(
            asides_m[:, None] * left + (met_m - _FAR_M - tool.finger_thickness_m) * ahead,
            np.full(len(asides_m), angle_rad),
            np.full(len(asides_m), push_m),
            (free_m - met_m).clip(-MOST_RECESS_M, MOST_RECESS_M),
        )

    @classmethod
    def around(cls, outline_m: Outline, first_rad: float, tool: Tool) -> Self:
        """Every lane of every direction, each with the longest push."""
        centre_m, fans = centroid_m(outline_m), []
        for angle_rad in first_rad + np.arange(DIRECTIONS) * math.tau / DIRECTIONS:
            left = left_of(heading(angle_rad)[:2])
            middle_m, sides_m = centre_m @ left, outline_m @ left
            asides_m = np.interp(LANES, (-1, 0, 1), (sides_m.min(), middle_m, sides_m.max()))
            fans.append(cls.along(outline_m, angle_rad, asides_m, MAX_PUSH_M, tool))
        return cls.joined(fans)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.push_m)

    def __getitem__(self, rows: ArrayLike) -> Pokes:
        return Pokes(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def direction(self) -> Points:
        return np.column_stack([np.cos(self.angle_rad), np.sin(self.angle_rad)])

    def of_every_length(self, longest_m: Vector) -> tuple[Pokes, np.typing.NDArray[np.intp]]:
        """Each at `PUSHES_M`, cut to its longest; and the row that each came from."""
        rows, lengths = np.nonzero(longest_m[:, None] > np.append(PUSHES_M[1:], 0) + 0.003)
        some = self[rows]
        push_m = np.minimum(PUSHES_M[lengths], longest_m[rows])
        return Pokes(some.touch_m, some.angle_rad, push_m, some.recess_m), rows

    def one(self, row: int, run_up_m: float) -> Poke:
        angle_rad = float(self.angle_rad[row]) % math.tau
        return Poke.at(self.touch_m[row], angle_rad, run_up_m, float(self.push_m[row]))
