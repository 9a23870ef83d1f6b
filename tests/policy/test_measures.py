"""What the scorer is told, on scenes whose lengths are known."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.scenes import WALL, block, box, guard
from wallgrasp.policy.lanes import FAR_M, MIDDLE, contact, lanes_of
from wallgrasp.policy.measures import measure
from wallgrasp.policy.outlook import MOST_SHORTFALL_M, outlook, slant
from wallgrasp.sim.layout import SQUARE
from wallgrasp.sim.things import turned

ALONG_X_AND_Y = 0.0, math.pi / 2
LONGEST_SHOVEL_M = 0.085


def test_lanes_hold_the_targets_edges_and_the_wall_ahead():
    lanes = lanes_of(guard(box(0.15), WALL), ALONG_X_AND_Y)
    middle = lanes.rear_m, lanes.front_m, lanes.wall_m, lanes.wall_height_m
    assert [profile[0, MIDDLE] for profile in middle] == pytest.approx(
        [-0.075, 0.075, 0.151, 0.02], abs=0.005
    )
    assert contact(lanes, 0, 0)[::2] == pytest.approx((0.076, 1), abs=0.006)
    assert contact(lanes, 1, 0)[::2] == (FAR_M, 0)


def test_another_object_is_in_the_way_but_is_no_wall():
    lanes = lanes_of(guard(box(0.08, side_m=0.1), box(0.22, side_m=0.1), WALL), [0.0])
    assert (lanes.loose_m[0, MIDDLE], lanes.wall_m[0, MIDDLE]) == pytest.approx(
        (0.09, 0.221), abs=0.006
    )


def test_a_walls_slant_is_its_angle_from_square():
    lanes = lanes_of(guard(box(0.15), WALL), [0.4, -0.4])
    assert [slant(lanes, way, MIDDLE) for way in (0, 1)] == pytest.approx([0.4, -0.4], abs=0.15)


def test_a_slide_shortens_the_next_shovels_shortfall_by_its_length():
    laid = guard(box(0.1), WALL)
    with_room_m = outlook(laid, lanes_of(laid, ALONG_X_AND_Y))[:, :, 1]
    before_m = 0.126 - LONGEST_SHOVEL_M
    assert with_room_m[0, [0, 6]] == pytest.approx([before_m, before_m - 0.06], abs=0.006)
    assert with_room_m[1, 6] == pytest.approx(before_m, abs=0.006)


def test_a_slide_that_clears_a_rail_makes_room_for_the_tool():
    laid = guard(box(0.2, 0.15), WALL, block(0.09, 0.13, (0.03, 0.12, 0.04)))
    anyhow_m, with_room_m = outlook(laid, lanes_of(laid, ALONG_X_AND_Y))[1, [0, 10], :2].T
    assert anyhow_m.max() < 0
    assert with_room_m[0] == MOST_SHORTFALL_M
    assert with_room_m[1] < 0


def test_only_actions_on_the_target_that_start_off_it_are_measured():
    cells = measure(guard(box(0.2), WALL), [0.0]).cells
    rows, columns = np.divmod(cells, 40)
    assert (rows.min(), rows.max(), columns.min()) == (13, 26, 13)
    assert columns.max() in (21, 22)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_or_mirrored_scene_has_the_same_measures(mirrored):
    def laid(yaw_rad, x_m):
        return replace(box(), outline_m=turned(0.15 * SQUARE, yaw_rad) + np.array([x_m, 0.205]))

    wall = block(0.3425, 0.27, (0.04, 0.24, 0.02))
    other_wall = block(0.27 if mirrored else 0.13, 0.3425, (0.24, 0.04, 0.02))
    cells, table = measure(guard(laid(0.4, 0.205), wall), [0.0])
    other_guard = guard(laid(-0.4, 0.205) if mirrored else laid(0.4, 0.195), other_wall)
    other_cells, other_table = measure(other_guard, [math.pi / 2])
    row, column = 22, 19
    other = column * 40 + (row if mirrored else 39 - row)
    (measures,), (other_measures,) = (
        table[cells == row * 40 + column],
        other_table[other_cells == other],
    )
    assert other_measures == pytest.approx(measures, abs=0.45)


@pytest.mark.parametrize("x_m", [0.0, 0.2, 0.42])
def test_measures_stay_bounded_with_no_wall_and_at_the_border(x_m):
    table = measure(guard(box(x_m)), np.radians(np.arange(0, 360, 45))).table
    assert len(table)
    assert np.abs(table).max() < 8
