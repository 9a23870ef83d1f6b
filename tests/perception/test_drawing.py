import numpy as np
import pytest
from matplotlib import colormaps

from tests.scripted import ScriptedPlanner, bare_table
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.geometry.site import Site
from wallgrasp.perception import drawing
from wallgrasp.wire.options import Options

TABLE = np.zeros(MAP_GRID.shape, np.float32)
NOTHING = np.zeros((3, 40, 40), np.float32)


@pytest.fixture
def prediction():
    """Slides from (10.5, 10.5) to (20.5, 10.5) cm, at 0°."""
    return ScriptedPlanner().decide(bare_table(), Options(), Site()).prediction()


def pixel_at(picture, x_m, y_m):
    """The picture spans -8 to 48 cm, with y up."""
    side = len(picture)
    return picture[int(side * (0.48 - y_m) / 0.56), int(side * (x_m + 0.08) / 0.56)]


def panel(height_m, q_maps, prediction, index):
    sheet, side = drawing.draw_heatmaps(height_m, q_maps, prediction), drawing.SIDE_PX
    return sheet[drawing.BAND_PX :][:side, index * side :][:, :side]


def action_pixels(picture):
    return np.argwhere((picture == drawing.ACTION).all(axis=2))


@pytest.mark.parametrize("q", [0.3, 1.0])
def test_a_q_value_is_drawn_at_its_place_in_its_own_viridis(prediction, q):
    q_maps = NOTHING.copy()
    q_maps[1, 35, 5] = q
    picture = panel(TABLE, q_maps, prediction, 1)
    for place_m, value in (((0.055, 0.355), q), ((0.355, 0.055), 0.0), ((0.055, 0.045), 0.0)):
        viridis = colormaps["viridis"](value, bytes=True)[:3]
        np.testing.assert_allclose(pixel_at(picture, *place_m), viridis, atol=32)


def test_the_action_is_drawn_only_on_its_own_directions_map(prediction):
    maps = [panel(TABLE, NOTHING, prediction, index) for index in range(3)]
    assert [len(action_pixels(picture)) > 0 for picture in maps] == [True, False, False]
    assert tuple(pixel_at(maps[0], 0.15, 0.105)) == drawing.ACTION


def test_walls_are_lighter_than_the_table_and_unseen_space_darker(prediction):
    height_m = TABLE.copy()
    height_m[:, 142:150], height_m[142:150, :140] = 0.005, np.nan
    picture = panel(height_m, NOTHING, prediction, 1)
    wall, table, unseen = (
        pixel_at(picture, *place_m)[0] for place_m in ((0.43, 0.2), (0.47, 0.2), (0.2, 0.43))
    )
    assert wall > table > unseen


def test_without_colour_nearer_is_lighter_and_missing_is_black():
    depth = np.tile(np.uint16([0, 600, 700]), (6, 100))
    missing, near, far = drawing.photograph(depth, None)[0, :3, 0]
    assert missing == 0 < far < near


@pytest.mark.parametrize(("directions", "columns", "rows"), [(1, 1, 1), (3, 3, 1), (9, 4, 3)])
def test_the_sheet_has_room_for_every_direction(prediction, directions, columns, rows):
    prediction = prediction.model_copy(update={"angles_deg": list(range(directions))})
    sheet = drawing.draw_heatmaps(TABLE, np.zeros((directions, 40, 40), np.float32), prediction)
    assert (len(sheet) // drawing.SIDE_PX, sheet.shape[1] // drawing.SIDE_PX) == (rows, columns)
