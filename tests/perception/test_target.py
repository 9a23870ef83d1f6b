import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scenes import D400, SITE, WALL, at, block, box, frame, guard, rectangle, slanting
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import survey
from wallgrasp.perception.scene import distances_behind
from wallgrasp.perception.target import NotATargetError, confirm_target
from wallgrasp.sim.layout import ROUND, Solid


@pytest.mark.parametrize("height_m", [0.01, 0.03, 0.06])
def test_a_noisy_box_is_measured_to_a_centimetre(height_m):
    flat = box(height_m=height_m)
    target = guard(flat, WALL, noise=D400, camera=slanting(30)).target
    assert (
        shapely.hausdorff_distance(
            shapely.Polygon(target.outline_m), shapely.Polygon(flat.outline_m)
        )
        < 0.012
    )
    assert target.height_m == pytest.approx(height_m, abs=0.003)


@pytest.mark.parametrize(
    ("things", "side_m", "reason"),
    [
        ([box(height_m=0.09)], 0.15, "9.0 cm thick"),
        ([], 0.15, "0.0 cm thick"),
        ([box(side_m=0.05)], 0.05, "measures [45] × [45] cm"),
        ([box(side_m=0.34)], 0.34, "measures 3[34] × 3[34] cm"),
        ([Solid("ellipsoid", (0.225, 0.2, 0.0), (0.17, 0.17, 0.11))], 0.15, "no flat top"),
        (
            [Solid("box", (0.225, 0.2, 0.03), (0.15, 0.15, 0.01), pitch_rad=0.35)],
            0.14,
            "not lie flat",
        ),
    ],
)
def test_geometry_overrules_a_wrong_suggestion(things, side_m, reason):
    suggested = masks.inside(rectangle(0.225, 0.2, side_m, side_m))
    with pytest.raises(NotATargetError, match=reason):
        confirm_target(survey(frame(*things), SITE), suggested, np.zeros_like(suggested))


def test_its_own_shadow_belongs_to_the_target_and_anothers_does_not():
    post = block(0.1, 0.33, (0.04, 0.04, 0.12))
    scene = guard(box(height_m=0.05), post, camera=slanting(0)).scene
    own_m, other_m = (0.32, 0.2), (0.17, 0.35)
    assert at(scene.map.unknown, *own_m)
    assert at(scene.map.unknown, *other_m)
    assert at(scene.target.extent, *own_m)
    assert not at(scene.target.extent, *other_m)


def test_a_top_in_anothers_shadow_is_flagged_and_one_with_dropouts_is_not():
    post = block(0.1, 0.2, (0.04, 0.08, 0.15))
    assert "hides part" in guard(box(), post, camera=slanting(0)).target.doubt
    assert not guard(box(), camera=slanting(0), noise=replace(D400, top_dropout=0.5)).target.doubt


def test_a_posts_narrow_shadow_on_the_target_is_an_obstacle_and_no_doubt():
    laid = guard(box(), block(0.1, 0.25, (0.025, 0.025, 0.15)), camera=slanting(0))
    assert not laid.target.doubt
    assert at(laid.obstacles.without_target_m, 0.2, 0.258) > 0.05
    assert at(laid.obstacles.without_target_m, 0.2, 0.18) < 0


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(-0.3, 0.3), st.floats(-0.3, 0.3), st.floats(0, math.tau))
def test_the_distance_to_slide_agrees_with_shapely(x_m, y_m, angle_rad):
    outline_m, direction = (
        masks.hull(ROUND[::4] * (0.3, 0.2)),
        np.array([math.cos(angle_rad), math.sin(angle_rad)]),
    )
    point_m = np.array([x_m, y_m])
    crossing = shapely.LineString([point_m, point_m - direction]).intersection(
        shapely.Polygon(outline_m)
    )
    expected_m = math.inf if crossing.is_empty else crossing.distance(shapely.Point(point_m))
    assert distances_behind(point_m[None], outline_m, direction)[0] == pytest.approx(
        expected_m, abs=1e-6
    )
