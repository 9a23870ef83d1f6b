import numpy as np
import pytest

from tests.scenes import rectangle
from wallgrasp.perception import masks
from wallgrasp.perception.patches import patches


def marked(*rectangles):
    return masks.inside_any(rectangle(*each) for each in rectangles)


@pytest.mark.parametrize("size_m", [(0.08, 0.08), (0.08, 0.28), (0.28, 0.28)])
def test_one_object_stays_whole(size_m):
    mask = marked((0.2, 0.2, *size_m))
    (patch,) = patches(mask, mask, 0.002)
    assert (patch == mask).all()


def test_objects_that_touch_near_their_corners_are_parted():
    boxes = (0.1, 0.1, 0.12, 0.12), (0.22, 0.19, 0.12, 0.12), (0.34, 0.1, 0.12, 0.12)
    mask = marked(*boxes)
    found = sorted(patches(mask, mask, 0.002), key=lambda p: masks.points_m(p)[:, 0].mean())
    for patch, box in zip(found, boxes, strict=True):
        assert np.count_nonzero(patch ^ marked(box)) < 0.05 * np.count_nonzero(patch)


def test_a_speck_is_no_patch():
    speck = marked((0.2, 0.2, 0.03, 0.03))
    assert not list(patches(speck, speck, 0.002))


def test_a_dropout_in_the_middle_cuts_nothing():
    mask = marked((0.2, 0.2, 0.15, 0.15)) & ~marked((0.2, 0.2, 0.05, 0.05))
    assert len(list(patches(mask, mask, 0.002))) == 1


def test_a_notch_in_the_mark_on_a_solid_board_cuts_nothing():
    board = marked((0.2, 0.2, 0.35, 0.1))
    mask = board & ~marked((0.2, 0.24, 0.03, 0.06))
    assert len(list(patches(mask, board, 0.002))) == 1
    assert len(list(patches(mask, mask, 0.002))) == 2
