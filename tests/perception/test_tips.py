import numpy as np
import pytest

from tests.scenes import D400, SITE, at, block, box, frame
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import survey
from wallgrasp.perception.tips import mistaken_tips
from wallgrasp.sim.layout import FlatObject


def tips_of(things, flat_m, fixed_m):
    chart = survey(frame(*things, noise=D400), SITE)
    return mistaken_tips(chart, masks.inside(flat_m), masks.inside(fixed_m))


def test_the_narrow_end_of_a_wedge_is_its_own():
    wedge_m = np.array([(0.1, 0.13), (0.3, 0.185), (0.3, 0.215), (0.1, 0.27)])
    cut_m = [(0.24, 0.1685), (0.24, 0.2315)]
    body_m = np.array([wedge_m[0], *cut_m, wedge_m[3]])
    tip_m = np.array([cut_m[0], *wedge_m[1:3], cut_m[1]])
    tips = tips_of([FlatObject(wedge_m, 0.03)], body_m, tip_m)
    assert (at(tips, 0.28, 0.2), at(tips, 0.12, 0.2)) == (True, False)


@pytest.mark.parametrize(
    "size_m",
    [(0.04, 0.36, 0.03), (0.04, 0.1, 0.02), (0.04, 0.1, 0.04), (0.04, 0.04, 0.03)],
    ids=["a wall as high", "a lower block", "a higher block", "a post as high"],
)
def test_what_stands_against_an_object_stays_fixed(size_m):
    flat, fixed = box(0.25, side_m=0.1), block(0.32, 0.2, size_m)
    assert not tips_of([flat, fixed], flat.outline_m, fixed.footprint_m).any()


def test_a_strip_too_thin_to_have_a_top_has_no_tip():
    flat, fixed = np.zeros((2, 200, 200), bool)
    flat[5:7, 10:190], flat[5:190, 188:190], fixed[5:7, 4:10] = True, True, True
    assert not mistaken_tips(survey(frame(), SITE), flat, fixed).any()
