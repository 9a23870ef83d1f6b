"""Describes each action on a target by the lengths and angles that decide how it will end.

They are measured on the height map, in the push's own frame. Actions to the right of the target's
centre are mirrored, so that one rule serves both sides, and any direction.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field, Vector
from wallgrasp.geometry.grid import ACTION_GRID, MAP_GRID, WORKSPACE_M
from wallgrasp.geometry.sag import STROKE_M
from wallgrasp.guard.guard import Guard
from wallgrasp.perception.table import USUAL_NOISE_M
from wallgrasp.policy.lanes import LANE_M, LANES, MIDDLE, Lanes, contact, lanes_of
from wallgrasp.policy.outlook import SLIDES_M, outlook, slant
from wallgrasp.policy.targets import on_action_grid

MEASURES = 47
UNIT_M = 0.05
"""Lengths are given in these. Like the other factors and offsets here, it only brings a measure's
spread near 1, where a network learns fastest."""
USUAL_SIDE_M = 0.15
NEIGHBOURS = np.array([0, -3, 3, -6, 6, -9, 9])
"""The lanes that are looked along, counted from the fingertip's."""
NEAR_M, RANGE_M = 0.1, 0.35
"""Past these, a length to do with this action, or with later ones, tells nothing more."""


class Measured(NamedTuple):
    cells: NDArray[np.intp]
    """Flat indices into directions × 40 × 40: the actions on the target that start off it."""
    table: Field
    """One row of `MEASURES` for each."""


class _Pushes(NamedTuple):
    """One entry an action."""

    way: NDArray[np.intp]
    lane: NDArray[np.intp]
    side: NDArray[np.intp]
    """1 to the left of the centre, and -1 to the right."""
    along_m: Vector
    aside_m: Vector
    pushed_m: Vector
    """The part of the stroke that is left when the fingertip meets the target."""


class _Group(NamedTuple):
    """Some measures, each with one entry an action or one for all."""

    lengths_m: list[Vector | float]
    ratios: list[Vector | float]


def measure(guard: Guard, angles_rad: Sequence[float]) -> Measured:
    lanes = lanes_of(guard, angles_rad)
    cells, pushes = _pushes(guard, lanes)
    contacts = [contact(lanes, way, 0) for way in range(len(angles_rad))]
    slid_m = np.minimum(pushes.pushed_m, np.array(contacts)[pushes.way, 0].clip(0))
    groups = (
        _of_target(guard, lanes, pushes),
        _of_neighbours(lanes, pushes),
        _of_contact(lanes, pushes, contacts, slid_m),
        _of_nearest_wall(guard, lanes, pushes, slid_m),
        _of_next_shovel(guard, lanes, pushes, slid_m),
    )
    table = np.empty((MEASURES, len(cells)), np.float32)
    lengths_m = [each for group in groups for each in group.lengths_m]
    ratios = [each for group in groups for each in group.ratios]
    for column, values in zip(table, lengths_m + ratios, strict=True):
        column[:] = values
    table[: len(lengths_m)] /= UNIT_M
    return Measured(cells, table.T)


def _pushes(guard: Guard, lanes: Lanes) -> tuple[NDArray[np.intp], _Pushes]:
    rows, columns = np.nonzero(on_action_grid(guard.target.mask))
    x_m, y_m = ACTION_GRID.centres_m[[columns, rows]] - lanes.centre_m[:, None]
    x, y = lanes.ahead.T[..., None]
    along_m, aside_m = x * x_m + y * y_m, x * y_m - y * x_m
    places = aside_m / LANE_M + MIDDLE
    rear_m = [np.interp(at, range(LANES), m) for at, m in zip(places, lanes.rear_m, strict=True)]
    pushed_m = along_m - rear_m
    kept = way, cell = np.nonzero(pushed_m < STROKE_M)
    cells = (way * ACTION_GRID.cells + rows[cell]) * ACTION_GRID.cells + columns[cell]
    lane, side = np.rint(places[kept]).astype(np.intp), np.where(aside_m[kept] < 0, -1, 1)
    return cells, _Pushes(way, lane, side, along_m[kept], aside_m[kept], pushed_m[kept])


def _of_target(guard: Guard, lanes: Lanes, pushes: _Pushes) -> _Group:
    way, lane, side = pushes.way, pushes.lane, pushes.side
    outline_m = guard.target.outline_m.astype(np.float32)
    width_m, length_m = sorted(cv2.minAreaRect(outline_m)[1])
    right_m, left_m = np.abs(lanes.span[way].T - lane) * LANE_M
    rear_m = lanes.rear_m[way, lane]
    return _Group(
        [
            width_m - USUAL_SIDE_M,
            length_m - USUAL_SIDE_M,
            side * pushes.aside_m,
            np.where(side > 0, left_m, right_m),
            np.where(side > 0, right_m, left_m),
            rear_m,
            lanes.front_m[way, lane],
        ],
        [
            2 * (2 * pushes.pushed_m / STROKE_M - 1),
            guard.target.height_m / (2 * LANE_M) - 2,
            5 * (1 - cv2.contourArea(outline_m) / (width_m * length_m)),
            min(guard.scene.map.noise_m / USUAL_NOISE_M, 2) - 1,
            np.arctan2(lanes.rear_m[way, lane + 2 * side] - rear_m, 2 * LANE_M),
            np.arctan2(lanes.rear_m[way, lane - 2 * side] - rear_m, 2 * LANE_M),
        ],
    )


def _of_neighbours(lanes: Lanes, pushes: _Pushes) -> _Group:
    """Where the stroke would leave the fingertip, and the target's front, from the wall."""
    way, lane = pushes.way, (pushes.lane + pushes.side * NEIGHBOURS[:, None]).clip(0, LANES - 1)
    wall_m = lanes.wall_m[way, lane]
    inside = (lanes.span[way, 0] <= lane) & (lane <= lanes.span[way, 1])
    spare_m = np.where(inside, wall_m - lanes.front_m[way, lane] - pushes.pushed_m, NEAR_M)
    room_m = (wall_m - pushes.along_m).clip(-NEAR_M, RANGE_M) - USUAL_SIDE_M
    return _Group([*room_m / 2, *spare_m.clip(-NEAR_M, NEAR_M)], [])


def _of_contact(
    lanes: Lanes, pushes: _Pushes, contacts: list[tuple[float, int, float]], slid_m: Vector
) -> _Group:
    """The wall that the target would meet, and anything loose before it."""
    gap_m, met, walled, height_m, slant_rad, loose_m = np.array(
        [
            (
                gap_m,
                met,
                walled,
                lanes.wall_height_m[way, met - 2 : met + 3].max(),
                slant(lanes, way, met),
                (lanes.loose_m[way] - lanes.front_m[way])[first : last + 1].min(),
            )
            for way, ((gap_m, met, walled), (first, last)) in enumerate(
                zip(contacts, lanes.span, strict=True)
            )
        ]
    )[pushes.way].T
    return _Group(
        [
            gap_m.clip(0, RANGE_M) / 2,
            2 * (pushes.pushed_m - gap_m).clip(-NEAR_M / 2, NEAR_M),
            (loose_m - slid_m).clip(-NEAR_M, NEAR_M) - NEAR_M,
            pushes.side * (met - pushes.lane) * LANE_M,
            height_m.clip(0, NEAR_M),
        ],
        [pushes.side * slant_rad, walled, 2 * (height_m / LANE_M).clip(0, 1.2) - 2],
    )


def _of_nearest_wall(guard: Guard, lanes: Lanes, pushes: _Pushes, slid_m: Vector) -> _Group:
    """Where the slide would leave the target's centre, from that wall and in the workspace."""
    apart = cv2.distanceTransform((~guard.scene.walls).view(np.uint8), cv2.DIST_L2, 5)
    ahead = lanes.ahead[pushes.way]
    centres_m = lanes.centre_m + slid_m[:, None] * ahead
    cells = np.rint(MAP_GRID.to_index(centres_m)).astype(np.intp)
    column, row = cells.clip(4, MAP_GRID.cells - 5).T
    x = apart[row, column - 4] - apart[row, column + 4]
    y = apart[row - 4, column] - apart[row + 4, column]
    towards = (np.array([x, y]) / np.hypot(x, y).clip(1)).T
    apart_m = np.minimum(apart[row, column] * MAP_GRID.cell_m, RANGE_M)
    reach_m = ((guard.target.outline_m - lanes.centre_m) @ towards.T).max(axis=0)
    out_m = centres_m - WORKSPACE_M / 2
    return _Group(
        [
            apart_m - USUAL_SIDE_M,
            apart_m - reach_m,
            np.maximum(*np.abs(out_m.T)),
            np.vecdot(out_m, ahead),
            np.vecdot(out_m, towards),
        ],
        [
            2 * np.vecdot(towards, ahead) - 1,
            2 * pushes.side * (towards[:, 1] * ahead[:, 0] - towards[:, 0] * ahead[:, 1]),
            5 * (1 - (lanes.ahead @ towards.T).max(axis=0)).clip(0, 0.6),
        ],
    )


def _of_next_shovel(guard: Guard, lanes: Lanes, pushes: _Pushes, slid_m: Vector) -> _Group:
    table = outlook(guard, lanes)
    steps, share = np.divmod(slid_m.clip(0, STROKE_M - 1e-6) / SLIDES_M[1], 1)
    before, after = (table[pushes.way, steps.astype(np.intp) + k] for k in (0, 1))
    anyhow_m, with_room_m, slant_rad, walled = (before + share[:, None] * (after - before)).T
    return _Group([anyhow_m, with_room_m], [slant_rad, walled])
