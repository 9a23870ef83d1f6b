from dataclasses import replace

import numpy as np
import pytest

from tests.scenes import SITE, WALL, block, box, guard, layout, rectangle
from wallgrasp.geometry.poke import Poke, poking
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.sim.cell import simulated_site
from wallgrasp.sim.episode import Episode

POKE = Poke.at(np.array([0.115, 0.2]), 0.0, run_up_m=0.03, push_m=0.04)
"""Its pad meets `box(0.2)` at x = 0.125."""


def objection(*things, poke=POKE, site=SITE):
    return guard(*things, site=site).objection(poke, poking(poke, site, 0.3))


@pytest.mark.parametrize("site", [SITE, simulated_site()], ids=["upload", "cell"])
def test_a_clear_poke_passes_and_pushes_the_object_as_far_as_it_says(site):
    assert objection(box(0.2), site=site) is None
    episode = Episode(layout(box(0.2)), site)
    assert not episode.attempt(POKE, poking(POKE, site, 0.3)).collided
    assert episode.outlines_m()[0].mean(axis=0) == pytest.approx((0.24, 0.2), abs=0.002)


@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        (block(0.085, 0.2, (0.02, 0.02, 0.02)), "an obstacle at"),
        (block(0.03, 0.22, (0.02, 0.02, 0.12)), "during 'descend'"),
        (WALL, "pushed into an obstacle"),
    ],
    ids=["under the fingers", "under the linkage", "ahead of the object"],
)
def test_an_obstacle_refuses_it(obstacle, cause):
    assert cause in objection(box(0.2), obstacle)


def test_the_linkage_passes_over_what_is_lower_than_the_fingers():
    assert objection(box(0.2), block(0.03, 0.22, (0.02, 0.02, 0.04))) is None


def test_it_may_not_land_on_the_target():
    late = Poke.at(np.array([0.15, 0.2]), 0.0, run_up_m=0.01, push_m=0.04)
    assert "the target or its shadow" in objection(box(0.2), poke=late)


def test_a_keep_out_zone_counts_where_the_target_could_swing_to():
    site = replace(SITE, keep_out_m=(rectangle(0.25, 0.303, 0.1, 0.02),))
    corner = Poke.at(np.array([0.115, 0.14]), 0.0, run_up_m=0.03, push_m=0.05)
    short = Poke.at(np.array([0.115, 0.2]), 0.0, run_up_m=0.03, push_m=0.005)
    assert objection(box(0.2), poke=short, site=site) is None
    assert "keep-out" in objection(box(0.2), poke=corner, site=site)


def test_an_obstacle_that_only_clips_the_targets_corner_refuses_it_and_would_jam_it():
    corner = block(0.3, 0.282, (0.03, 0.03, 0.04))
    assert "pushed into an obstacle" in objection(box(0.2), corner)
    assert Episode(layout(box(0.2), WALL), SITE).attempt(POKE, poking(POKE, SITE, 0.3)).collided


def test_the_target_is_not_pushed_into_unseen_space():
    seen = guard(box(0.2))
    dark = masks.inside(rectangle(0.32, 0.2, 0.04, 0.08))
    scene = replace(seen.scene, map=replace(seen.scene.map, unknown=seen.scene.map.unknown | dark))
    assert "into unseen space" in Guard(scene, seen.target).objection(POKE, poking(POKE, SITE, 0.3))
