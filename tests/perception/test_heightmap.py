import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.scenes import (
    D400,
    OVERHEAD,
    SITE,
    WALL,
    at,
    block,
    box,
    frame,
    rectangle,
    slanting,
    wall,
    with_pose,
)
from wallgrasp.geometry.poses import shifted
from wallgrasp.geometry.site import Fixture, Site
from wallgrasp.perception.heightmap import survey
from wallgrasp.wire.errors import InputError


@pytest.mark.parametrize("size", [(424, 240), (640, 480), (1280, 720)])
@pytest.mark.parametrize(
    "camera", [OVERHEAD, slanting(0), slanting(200, 55)], ids=["overhead", "near", "far"]
)
def test_things_appear_at_their_place_and_height_from_any_camera(camera, size):
    chart = survey(frame(box(0.1, 0.3), camera=camera, size=size), SITE)
    rows, columns = np.nonzero(chart.height_m > 0.025)
    assert np.nanmedian(chart.height_m[rows, columns]) == pytest.approx(0.03, abs=0.001)
    assert np.array([columns.min(), columns.max() + 1]) * 0.005 - 0.3 == pytest.approx(
        (0.025, 0.175), abs=0.006
    )
    assert np.array([rows.min(), rows.max() + 1]) * 0.005 - 0.3 == pytest.approx(
        (0.225, 0.375), abs=0.006
    )


def test_a_shadow_counts_as_high_as_it_could_be():
    camera = slanting(0)
    chart = survey(frame(block(0.1, 0.2, (0.02, 0.2, 0.15)), camera=camera), SITE)
    camera_x_m, _, camera_z_m = camera[:3, 3]
    for x_m in (0.1425, 0.2025):
        grazing_ray_m = camera_z_m - (camera_z_m - 0.15) * (x_m - camera_x_m) / (0.11 - camera_x_m)
        assert at(chart.unknown, x_m, 0.2)
        assert grazing_ray_m <= at(chart.top_m, x_m, 0.2) <= 1.15 * grazing_ray_m
    assert at(chart.top_m, 0.35, 0.2) == 0


@pytest.mark.parametrize(("side_px", "is_table"), [(8, True), (16, False)])
def test_only_a_hole_up_to_three_centimetres_is_table(side_px, is_table):
    picture = frame()  # 3 mm a pixel
    picture.depth[
        120 - side_px // 2 : 120 + side_px // 2, 160 - side_px // 2 : 160 + side_px // 2
    ] = 0
    assert at(survey(picture, SITE).unknown, 0.2, 0.2) != is_table


def test_an_apron_clears_unseen_space_but_not_what_is_measured_there():
    picture = frame(block(-0.1, 0.2, (0.04, 0.04, 0.05)))
    bare, cleared = survey(picture, Site()), survey(picture, SITE)
    assert at(bare.top_m, 0.2, -0.25) == math.inf
    assert at(cleared.top_m, 0.2, -0.25) == 0
    assert at(cleared.top_m, -0.1, 0.2) == pytest.approx(0.05, abs=0.002)


def test_the_floor_past_the_tables_edge_is_void_even_in_the_apron():
    chart = survey(frame(table_m=(-0.05, -1, 1, 1)), SITE)
    assert at(chart.void, -0.1, 0.2)
    assert not at(chart.void, 0.0, 0.2)


def test_a_five_millimetre_wall_is_raised_and_a_noisy_table_is_not():
    chart = survey(
        frame(wall(0.005), noise=replace(D400, blotch_m=0.001, warp_m=0, top_dropout=0)), SITE
    )
    assert chart.raised[70:130, 122:127].mean() > 0.7
    assert chart.raised[60:140, 60:115].mean() < 0.01


def test_a_few_millimetres_of_error_in_the_pose_are_taken_out():
    chart = survey(with_pose(frame(box()), shifted(OVERHEAD, (0, 0, 0.005))), SITE)
    assert at(chart.height_m, 0.05, 0.05) == pytest.approx(0, abs=0.001)
    assert at(chart.height_m, 0.225, 0.2) == pytest.approx(0.03, abs=0.001)


def test_a_listed_fixture_is_on_the_map_though_unseen():
    site = replace(SITE, fixtures=(Fixture(rectangle(0.2, 0.65, 0.3, 0.04), 0.1),))
    assert at(survey(frame(), site).top_m, 0.2, 0.65) == pytest.approx(0.1)


@pytest.mark.parametrize("missing", [0, np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(("dtype", "scale_m"), [("<f4", 1), (">f8", 0.001)])
def test_the_map_is_the_same_in_any_unit_and_with_any_marker_for_missing(missing, dtype, scale_m):
    picture = frame(box(), WALL, noise=D400)
    depth = np.where(picture.depth > 0, picture.depth * (0.001 / scale_m), missing).astype(dtype)
    other = with_pose(replace(picture, depth=depth), OVERHEAD, depth_scale_m=scale_m)
    same = np.isclose(
        survey(other, SITE).height_m, survey(picture, SITE).height_m, atol=1e-4, equal_nan=True
    )
    assert same.mean() > 0.999


def test_lens_distortion_is_undone():
    picture, distortion = frame(box(0.0, 0.0)), (-0.2, 0.05, 0, 0, 0)
    lens = picture.camera.intrinsics
    pixels = np.indices(picture.depth.shape, np.float32)[::-1].reshape(2, -1).T
    ideal = cv2.undistortPoints(pixels[:, None], lens.matrix, np.array(distortion), P=lens.matrix)
    depth = cv2.remap(picture.depth, ideal.reshape(240, 320, 2), None, cv2.INTER_NEAREST)
    bent = with_pose(
        replace(picture, depth=depth),
        OVERHEAD,
        intrinsics=lens.model_dump() | {"distortion": distortion},
    )
    rows, columns = np.nonzero(survey(bent, SITE).raised)
    assert np.array([rows.min(), columns.min()]) * 0.005 - 0.3 == pytest.approx(
        (-0.075, -0.075), abs=0.006
    )


@pytest.mark.parametrize(
    ("pose", "scale_m", "cause"),
    [
        (OVERHEAD, 0.01, "depth_scale_m"),
        (OVERHEAD, 0.0001, "depth_scale_m"),
        (OVERHEAD, 1, "depth_scale_m"),
        (shifted(OVERHEAD, (0, 0, 0.05)), 0.001, "table is at z = 0.050"),
        (shifted(OVERHEAD, (0, 0, -0.05)), 0.001, "table is at z = -0.050"),
        (shifted(OVERHEAD, (2, 0, 0)), 0.001, "does not see the workspace"),
    ],
)
def test_depth_that_contradicts_the_pose_is_refused(pose, scale_m, cause):
    with pytest.raises(InputError, match=cause):
        survey(with_pose(frame(box(), WALL), pose, depth_scale_m=scale_m), SITE)


def test_a_picture_without_depth_is_refused():
    with pytest.raises(InputError, match="no valid depth"):
        survey(replace(frame(), depth=np.zeros((240, 320), np.uint16)), SITE)
