from dataclasses import replace

import numpy as np
import pytest

from tests.scenes import D400, SITE, WALL, at, block, box, frame, guard, slanting
from wallgrasp.geometry.sag import Action
from wallgrasp.guard.changes import change_in_the_way, without_new_specks
from wallgrasp.perception.heightmap import survey

BOX, ACTION = box(0.16), Action(0.155, 0.205, 0)
LOOK = {"noise": D400, "camera": slanting(30, 35)}


def change(picture):
    before = guard(BOX, WALL, **LOOK)
    return change_in_the_way(before.scene, before.target, ACTION, survey(picture, SITE))


@pytest.mark.parametrize("seed", range(1, 9))
def test_fresh_noise_is_no_change(seed):
    assert change(frame(BOX, WALL, seed=seed, **LOOK)) is None


def test_a_change_away_from_the_action_does_not_count():
    assert change(frame(BOX, WALL, block(0.15, 0.39, (0.05, 0.05, 0.03)), seed=1, **LOOK)) is None


@pytest.mark.parametrize(
    "things",
    [
        (BOX, WALL, block(0.28, 0.2, (0.035, 0.1, 0.02))),
        (BOX, WALL, block(0.16, 0.2, (0.05, 0.05, 0.02), base_m=0.03)),
        (BOX, WALL, block(0.32, 0.2, (0.04, 0.08, 0.02), base_m=0.02)),
        (BOX, WALL, block(-0.05, 0.2, (0.05, 0.05, 0.02))),
        (box(0.18), WALL),
        (WALL,),
        (BOX,),
    ],
    ids=[
        "hand before the wall",
        "hand on the box",
        "hand on the wall",
        "under the wrist",
        "box moved",
        "box gone",
        "wall gone",
    ],
)
def test_a_change_in_the_way_is_found(things):
    assert change(frame(*things, seed=1, **LOOK)).startswith("something has")


def test_something_that_returns_no_depth_is_a_change():
    picture = frame(BOX, WALL, seed=1, **LOOK)
    depth = picture.depth.copy()
    depth[140:175, 125:160] = 0
    assert "hides the table" in change(replace(picture, depth=depth))


@pytest.mark.parametrize(
    ("size_m", "stays"),
    [((0.006, 0.006, 0.009), False), ((0.006, 0.006, 0.02), True), ((0.07, 0.14, 0.009), True)],
    ids=["speck", "peg", "phone"],
)
def test_a_second_look_drops_only_what_is_both_small_and_within_the_noise(size_m, stays):
    then = replace(survey(frame(size=(640, 480)), SITE), noise_m=0.0025)
    now = survey(frame(block(0.2025, 0.2025, size_m), size=(640, 480)), SITE)
    assert at(now.raised, 0.2025, 0.2025)
    assert at(without_new_specks(then, now).raised, 0.2025, 0.2025) == stays


@pytest.mark.parametrize(("side_px", "stays"), [(3, False), (14, True)])
def test_a_second_look_fills_only_a_small_new_dropout_on_a_wall(side_px, stays):
    post = block(0.2, 0.2, (0.1, 0.1, 0.02))
    picture = frame(post)  # 3 mm a pixel
    picture.depth[116 : 116 + side_px, 156 : 156 + side_px] = 0
    then, now = survey(frame(post), SITE), survey(picture, SITE)
    middle = np.s_[92:108, 92:108]
    assert now.top_m[middle].max() > 0.1
    assert (without_new_specks(then, now).top_m[middle].max() > 0.1) == stays
