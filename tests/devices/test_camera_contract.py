"""What every Camera promises."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely

from tests.emulated import SCENE, SITE
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.perception.heightmap import survey
from wallgrasp.sim.suites import lay_out


def measured_height_m(frame, flat):
    """The median over the middle of where the object truly lies."""
    x_m, y_m = np.meshgrid(MAP_GRID.centres_m, MAP_GRID.centres_m)
    middle = shapely.contains_xy(shapely.Polygon(flat.outline_m).buffer(-0.015), x_m, y_m)
    return np.nanmedian(survey(frame, SITE).height_m[middle])


def test_a_frame_carries_its_lens_scale_and_aligned_colour(cell):
    frame = cell.camera.capture()
    lens = frame.camera.intrinsics
    assert frame.depth.shape == frame.color.shape[:2] == (lens.height, lens.width)
    assert frame.camera.depth_scale_m == 0.001
    assert lens.fx == pytest.approx(320 / np.tan(lay_out(*SCENE).view_width_rad / 2), abs=0.01)


def test_each_capture_shows_the_scene_as_it_is_now(cell):
    for seed in (0, 1, 2):
        cell.lay_scene("varied", seed)
        (flat,) = lay_out("varied", seed).objects
        assert measured_height_m(cell.camera.capture(), flat) == pytest.approx(
            flat.height_m, abs=0.004
        )


def test_frames_may_be_kept_and_later_captures_leave_them_alone(cell):
    first = cell.camera.capture()
    depth, color = first.depth.copy(), first.color.copy()
    kept = [cell.camera.capture() for _ in range(6)]
    assert not np.array_equal(kept[-1].depth, depth)
    assert np.array_equal(first.depth, depth)
    assert np.array_equal(first.color, color)


def test_several_threads_may_capture_at_once(cell):
    (flat,) = lay_out(*SCENE).objects
    with ThreadPoolExecutor(3) as threads:
        for frame in threads.map(lambda _: cell.camera.capture(), range(3)):
            assert measured_height_m(frame, flat) == pytest.approx(flat.height_m, abs=0.004)
