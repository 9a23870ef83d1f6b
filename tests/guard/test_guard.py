import math
from dataclasses import replace

import numpy as np
import pytest

from tests.scenes import (
    D400,
    SHOVEL,
    SITE,
    WALL,
    block,
    box,
    guard,
    layout,
    objection,
    rectangle,
    slanting,
    wall,
)
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.site import Fixture, Site
from wallgrasp.sim.cell import simulated_site
from wallgrasp.sim.episode import Episode

CELL = simulated_site()


@pytest.mark.parametrize("site", [SITE, CELL], ids=["upload", "cell"])
@pytest.mark.parametrize("height_m", [0.005, 0.25])
def test_a_clear_shovel_passes(site, height_m):
    assert (
        objection(guard(box(), wall(height_m), site=site, noise=D400, camera=slanting(20, 30)))
        is None
    )


@pytest.mark.parametrize(
    ("obstacle", "action", "phase"),
    [
        (block(0.115, 0.205, (0.02, 0.02, 0.01)), SHOVEL, "descend|touch_down"),
        (block(0.03, 0.235, (0.02, 0.02, 0.03)), SHOVEL, "descend"),
        (block(-0.08, 0.2, (0.02, 0.02, 0.15)), SHOVEL, "descend|approach"),
        (block(0.11, 0.24, (0.02, 0.015, 0.03)), SHOVEL, "shovel"),
    ],
    ids=["under the fingertip", "under the linkage", "under the wrist", "beside the slide"],
)
def test_an_obstacle_that_the_physics_would_hit_is_refused(obstacle, action, phase):
    things = box(), WALL, obstacle
    assert (
        Episode(layout(*things), SITE).attempt(action, shovel_and_grasp(action, SITE, 0.3)).collided
    )
    reason = objection(guard(*things), action)
    assert "an obstacle" in reason
    assert reason.split("'")[1] in phase.split("|")


def test_the_upper_finger_meets_a_tall_wall_and_clears_a_low_one():
    small, action = box(0.26, side_m=0.08), Action(0.275, 0.205, 0)
    assert "an obstacle" in objection(guard(small, wall(0.15)), action)
    assert objection(guard(small, wall(0.02)), action) is None


def test_the_fingertip_lands_neither_on_the_target_nor_in_its_shadow():
    assert "the target" in objection(guard(box(), WALL), Action(0.265, 0.205, 0))
    from_behind = guard(box(height_m=0.05), WALL, camera=slanting(180))
    assert "its shadow" in objection(from_behind)
    assert objection(from_behind, Action(0.165, 0.205, 0)) is None


@pytest.mark.parametrize(
    "size_m",
    [(0.03, 0.03, 0.012), (0.012, 0.1, 0.01), (0.015, 0.015, 0.08)],
    ids=["rubber", "pen", "lipstick"],
)
def test_nothing_may_rest_on_the_target(size_m):
    loaded = guard(box(), WALL, block(0.22, 0.2, size_m, base_m=0.03), camera=slanting(0, 20))
    assert objection(loaded) == "something rests on the target"


def test_unseen_space_is_not_free_without_an_apron():
    things, action = (
        (box(0.2, 0.125), block(0.2, 0.221, (0.3, 0.04, 0.02))),
        Action(0.205, 0.085, math.pi / 2),
    )
    assert "unseen space" in objection(guard(*things, site=Site()), action)
    assert objection(guard(*things), action) is None


def test_the_tool_stays_over_the_map_even_in_a_cell():
    assert "beyond the height map" in objection(
        guard(box(0.06), site=CELL), Action(0.005, 0.205, 0)
    )


def test_the_fingertip_needs_table_to_land_on():
    assert "table's edge" in objection(guard(box(), WALL, table_m=(0.12, -1, 1, 1)))


def test_the_target_is_not_pushed_off_the_table_or_out_of_reach():
    assert "off the table" in objection(guard(box(), table_m=(-1, -1, 0.3, 1)))
    assert "out of reach" in objection(guard(box(0.39)), Action(0.385, 0.205, 0))
    assert objection(guard(box())) is None


@pytest.mark.parametrize(
    ("zone_m", "who"),
    [
        (rectangle(0.0, 0.2, 0.02, 0.02), "the tool"),
        (rectangle(0.34, 0.26, 0.02, 0.02), "the target"),
        (rectangle(-0.2, -0.2, 0.15, 0.15), "the tool"),
    ],
    ids=["under the wrist", "ahead of the target", "on the way from park"],
)
def test_nothing_crosses_a_keep_out_zone(zone_m, who):
    reason = objection(guard(box(), site=replace(CELL, keep_out_m=(zone_m,))))
    assert reason.startswith(who)
    assert "keep-out zone" in reason


@pytest.mark.parametrize(("x_m", "refused"), [(0.0, True), (0.6, False)])
def test_a_keep_out_zone_counts_beyond_the_map(x_m, refused):
    zone_m = rectangle(x_m, -0.55, 0.1, 0.1)  # The drop-off is at (-0.05, -0.52).
    reason = objection(guard(box(), WALL, site=replace(CELL, keep_out_m=(zone_m,))))
    assert ("keep-out zone" in (reason or "")) == refused


def test_the_held_object_must_clear_what_the_tool_alone_would():
    passing = guard(box(), WALL, block(0.17, -0.05, (0.04, 0.04, 0.1)), site=CELL)
    assert objection(passing, travel_z_m=0.15).startswith("the held object would meet an obstacle")
    assert objection(passing) is None


def test_the_drop_off_must_be_clear():
    stations = replace(CELL.stations, drop_off=tool_pose((0.1, -0.1, 0), 0, CELL.tool.tilt_rad))
    site = replace(CELL, stations=stations)
    assert objection(guard(box(), WALL, site=site)) is None
    assert "set_down" in objection(
        guard(box(), WALL, block(0.2, -0.1, (0.05, 0.05, 0.02)), site=site)
    )


def test_with_fixtures_listed_nothing_else_serves_as_a_wall():
    elsewhere, the_wall = (
        Fixture(rectangle(0.2, 0.45, 0.3, 0.04), 0.02),
        Fixture(WALL.footprint_m, 0.02),
    )
    assert "not a listed fixture" in objection(
        guard(box(), WALL, site=replace(SITE, fixtures=(elsewhere,)))
    )
    assert objection(guard(box(), WALL, site=replace(SITE, fixtures=(the_wall,)))) is None


def test_no_action_that_the_guard_passes_collides_in_the_physics():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(25):
        spots_m = rng.uniform((-0.1, 0.0), (0.12, 0.4), (3, 2))
        things = (
            box(),
            wall(rng.uniform(0.005, 0.2)),
            *(block(*spot, (0.02, 0.02, rng.uniform(0.012, 0.15))) for spot in spots_m),
        )
        judge = guard(*things, noise=D400)
        for _ in range(4):
            action = Action(*rng.uniform((0.16, 0.14), (0.25, 0.26)), rng.uniform(-1.2, 1.2))
            collided = (
                Episode(layout(*things), SITE)
                .attempt(action, shovel_and_grasp(action, SITE, 0.25))
                .collided
            )
            verdicts.append((objection(judge, action) is None, collided))
    assert (True, True) not in verdicts
    assert verdicts.count((True, False)) >= 15
    assert verdicts.count((False, True)) >= 15


@pytest.mark.parametrize(("height_m", "refused"), [(1.0, True), (0.02, False)])
def test_a_fixture_beyond_the_map_stands_in_the_way_of_the_carry(height_m, refused):
    beam = Fixture(rectangle(0.0, -0.34, 0.5, 0.02), height_m)
    site = replace(CELL, fixtures=(Fixture(WALL.footprint_m, 0.02), beam))
    assert ("a fixture" in (objection(guard(box(), WALL, site=site)) or "")) == refused
