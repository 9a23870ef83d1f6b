import pytest

from wallgrasp.geometry.grid import ACTION_GRID, MAP_GRID, WORKSPACE_M


def test_an_action_cell_scores_its_centre():
    assert ACTION_GRID.to_metres((21, 18)) == pytest.approx((0.215, 0.185))
    assert ACTION_GRID.to_index((0.215, 0.185)) == pytest.approx((21, 18))


def test_the_maps_middle_window_is_the_workspace():
    rows, columns = MAP_GRID.window(WORKSPACE_M)
    assert rows == columns
    assert MAP_GRID.centres_m[columns][[0, -1]] == pytest.approx((0.0025, 0.3975))
