"""What the ranking takes off a Q that is the same everywhere."""

import math

import numpy as np
import pytest

from tests.scenes import WALL, box, guard
from wallgrasp.policy.ranking import ranked_q
from wallgrasp.policy.scores import Scores

ANGLES_RAD = (0.0, math.pi / 4, math.pi / 2)


def ranked(*things, grasp_chance=0.0):
    q = np.ones((3, 40, 40), np.float32)
    return ranked_q(Scores(q, q * grasp_chance, None, None), guard(*things), ANGLES_RAD)


@pytest.fixture(scope="module")
def q():
    """The box spans cells 8 to 22 both ways, and the wall lies along +x."""
    return ranked(box(0.155, 0.155), WALL)


def test_each_idle_centimetre_costs_ten_percent(q):
    assert q[0, 15, 15] - q[0, 15, 12] == pytest.approx(0.3, abs=0.01)


def test_a_push_off_the_centre_line_costs_more(q):
    assert q[0, 15, 15] - q[0, 20, 15] == pytest.approx(0.21, abs=0.03)


def test_a_push_along_the_wall_costs_more_than_one_towards_it(q):
    assert q[0, 15, 15] - q[2, 15, 15] == pytest.approx(0.5, abs=0.04)


def test_with_no_wall_no_direction_is_favoured():
    q = ranked(box(0.155, 0.155))
    assert q[0, 15, 15] == pytest.approx(q[2, 15, 15], abs=0.04)


def test_a_sure_grasp_pays_a_fifth(q):
    sure = ranked(box(0.155, 0.155), WALL, grasp_chance=1.0)
    assert 1 - sure == pytest.approx((1 - q) / 5, abs=1e-6)
