import math

import numpy as np
import pytest
import shapely
from shapely import affinity

from wallgrasp.perception.matching import match

BOX = shapely.box(0.1, 0.1, 0.26, 0.2)


def corners(shape):
    return shapely.get_coordinates(shape)[:-1]


@pytest.mark.parametrize(
    ("shape", "turn_deg", "found_deg"),
    [
        (BOX, 33.3, 33.3),
        (BOX, 170, -10),
        (shapely.box(0, 0, 0.1, 0.1), 57, -33),
        (shapely.Polygon([(0, 0), (0.2, 0), (0.05, 0.1)]), 170, 170),
    ],
)
def test_the_least_turn_that_fits_is_found(shape, turn_deg, found_deg):
    moved = affinity.translate(affinity.rotate(shape, turn_deg, "centroid"), 0.05, -0.02)
    found = match(corners(shape), corners(moved))
    assert found.displacement[:2] == pytest.approx((0.05, -0.02), abs=1e-6)
    assert math.degrees(found.displacement.turn_rad) == pytest.approx(found_deg, abs=0.3)
    assert (found.misfit_m < 0.001, found.turn_is_clear) == (True, True)


def test_a_disc_needs_no_turn_whatever_its_noise():
    rng, disc_m = np.random.default_rng(0), corners(shapely.Point(0.2, 0.2).buffer(0.07))
    seen_m = disc_m + rng.normal(0, 0.0005, (20, *disc_m.shape))
    assert not any(match(disc_m, each_m).turn_is_clear for each_m in seen_m)


def test_an_outline_of_another_size_misfits_by_the_difference():
    assert match(corners(BOX), corners(BOX.buffer(0.02))).misfit_m == pytest.approx(0.02, abs=1e-3)
