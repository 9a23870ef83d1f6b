"""Loads that a wrong suggestion leaves out."""

import numpy as np

from tests.scenes import SITE, block, box, frame, rectangle
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import survey
from wallgrasp.perception.target import confirm_target


def doubt(suggestion, *things):
    suggested = masks.inside(rectangle(*suggestion))
    return confirm_target(survey(frame(*things), SITE), suggested, np.zeros_like(suggested)).doubt


def test_a_load_counts_when_only_the_bare_half_of_its_box_is_suggested():
    base, half = block(0.2, 0.2, (0.22, 0.16, 0.02)), (0.255, 0.2, 0.11, 0.16)
    assert "may rest" in doubt(half, base, block(0.16, 0.2, (0.05, 0.05, 0.03), base_m=0.02))
    assert doubt(half, base) is None


def test_the_top_of_a_stack_is_doubted():
    stack = block(0.2, 0.2, (0.2, 0.15, 0.02)), block(0.18, 0.2, (0.16, 0.15, 0.02), base_m=0.02)
    assert "lies on" in doubt((0.2, 0.2, 0.2, 0.15), *stack)


def test_a_flush_wall_with_a_post_behind_it_is_no_load():
    wall, post = block(0.315, 0.2, (0.03, 0.36, 0.03)), block(0.35, 0.2, (0.03, 0.03, 0.08))
    assert doubt((0.225, 0.2, 0.15, 0.15), box(), wall, post) is None
