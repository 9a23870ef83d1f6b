"""A grasp comes from contact alone, so it succeeds and fails for physical reasons."""

from dataclasses import replace

import pytest

from tests.scenes import SHOVEL, SITE, WALL, box, layout, wall
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.tool import Tool
from wallgrasp.sim.cell import simulated_site
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.world import World


def attempt(*things, action=SHOVEL, site=SITE):
    episode = Episode(layout(*things), site)
    return episode.attempt(action, shovel_and_grasp(action, site, 0.4)), episode


@pytest.mark.parametrize("mass_kg", [0.05, 1.0])
@pytest.mark.parametrize("wall_m", [0.005, 0.25])
def test_a_box_that_a_wall_holds_is_grasped_within_the_force_limit(mass_kg, wall_m):
    outcome, _ = attempt(box(mass_kg=mass_kg), wall(wall_m))
    assert (outcome.grasped, outcome.collided) == (True, False)
    assert outcome.peak_force_n < 50


def test_a_free_box_is_only_pushed_as_far_as_the_action_point():
    outcome, episode = attempt(box())
    assert not outcome.grasped
    assert episode.outlines_m()[0][:, 0].min() == pytest.approx(SHOVEL.x_m, abs=0.004)


@pytest.mark.parametrize(("tip_m", "grasped"), [(0.001, True), (0.003, False)])
def test_the_fingertip_must_be_thinner_than_the_gap_under_the_edge(tip_m, grasped):
    site = replace(SITE, tool=Tool(tip_thickness_m=tip_m))
    assert attempt(box(edge_gap_m=0.0015), WALL, site=site)[0].grasped == grasped


def test_landing_on_the_box_is_a_collision():
    outcome, _ = attempt(box(), WALL, action=Action(0.275, 0.2, 0))
    assert (outcome.grasped, outcome.collided) == (False, True)


def test_in_a_cell_the_box_is_left_flat_at_the_drop_off():
    site = simulated_site()
    outcome, episode = attempt(box(), WALL, site=site)
    corners_m = episode.world.corners_m(0)
    assert outcome.grasped
    assert corners_m[:, 2].max() == pytest.approx(0.03, abs=0.002)
    assert corners_m[:, :2].mean(axis=0) == pytest.approx(site.stations.drop_off[:2, 3], abs=0.1)


def test_coasting_through_free_space_does_not_change_where_the_box_ends(monkeypatch):
    action = Action(0.2, 0.23, 0.3)
    coasted = attempt(box(0.2), action=action)[1].world.corners_m(0)
    monkeypatch.setattr(World, "_coast", lambda self, setpoint: False)
    assert attempt(box(0.2), action=action)[1].world.corners_m(0) == pytest.approx(
        coasted, abs=0.004
    )


@pytest.mark.parametrize("side_m", [0.11, 0.2])
def test_a_thick_box_is_laid_down_at_the_drop_off_before_the_finger_leaves(side_m, monkeypatch):
    tick, falls_m_s = World.tick, []

    def watched(world, setpoint):
        falls_m_s.append(-world.data.qvel[11] * (world.joints[1] < -0.4))
        return tick(world, setpoint)

    monkeypatch.setattr(World, "tick", watched)
    thick = box(0.3 - side_m / 2, side_m=side_m, height_m=0.05, mass_kg=0.9, friction=0.7)
    action = Action(0.37 - side_m, 0.2, 0)
    outcome, _ = attempt(thick, WALL, action=action, site=simulated_site())
    assert (outcome.grasped, outcome.collided) == (True, False)
    assert max(falls_m_s) < 0.25


@pytest.mark.parametrize("x_m", [0.15, 0.155])
def test_fingers_that_only_pinch_a_corner_do_not_jam_the_box_against_the_wall(x_m):
    thick = box(0.2, height_m=0.055, mass_kg=0.7, friction=0.6)
    outcome, _ = attempt(thick, wall(0.06), action=Action(x_m, 0.2, 0))
    assert not outcome.collided
