"""The shipped weights and the guard together, on hand-laid scenes."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from tests.scenes import D400, SITE, WALL, block, box, frame, layout, slanting
from wallgrasp.geometry.sag import Action
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.episode import Episode
from wallgrasp.wire.options import Options

LOOK = {"noise": D400, "camera": slanting(30, 30)}


@pytest.fixture(scope="module")
def planner():
    return Planner.load()


@pytest.fixture
def decide(planner):
    def decide(*things, reach=None, **options):
        return planner.decide(frame(*things, **LOOK), Options(**options), SITE, reach)

    return decide


@pytest.mark.parametrize("use_color", [True, False])
def test_a_box_at_a_wall_gets_a_shovel_that_grasps(planner, use_color):
    episode = Episode(layout(box(), WALL, **LOOK), SITE)
    picture = episode.camera.capture()
    choice = planner.decide(
        picture if use_color else replace(picture, color=None), Options(), SITE
    ).choices[0]
    assert choice.expects_grasp
    assert episode.attempt(choice.action, choice.motion).grasped


def test_a_box_far_from_the_wall_gets_a_push_towards_it(decide):
    action = decide(box(0.09), WALL).prediction().action
    assert action.expect == "push"
    assert action.angle_deg in (0, 45)


def test_q_is_high_on_the_object_only(decide):
    q = decide(box(), WALL).q_maps.max(axis=0)
    assert q.max() > 0.8
    q[11:29, 14:31] = 0
    assert q.max() < 0.1


def test_a_wall_behind_is_named_and_serves_once_its_direction_is_allowed(decide):
    things = box(0.175), block(0.079, 0.2, (0.04, 0.36, 0.02))
    refused = decide(*things).prediction()
    assert (refused.status, refused.action) == ("no_wall", None)
    assert refused.target.height_m == pytest.approx(0.03, abs=0.003)
    assert float(refused.reason.split("about ")[1].split("°")[0]) == pytest.approx(180, abs=10)
    action = decide(*things, angles_deg=np.arange(16) * 22.5).prediction().action
    assert action.angle_deg == pytest.approx(180, abs=23)


@pytest.mark.parametrize(
    ("things", "status"),
    [
        ((), "no_target"),
        ((WALL,), "no_target"),
        ((box(height_m=0.1), WALL), "no_target"),
        ((box(),), "no_wall"),
    ],
    ids=["empty", "only a wall", "too thick", "no wall"],
)
def test_a_scene_with_nothing_to_do_says_which_kind(decide, things, status):
    prediction = decide(*things).prediction()
    assert (prediction.status, prediction.action) == (status, None)
    assert (prediction.target is None) == (status == "no_target")


def test_a_loaded_box_gets_no_action(decide):
    assert not decide(box(), WALL, block(0.22, 0.2, (0.05, 0.05, 0.04), base_m=0.03)).choices


def test_the_arms_veto_is_reported_with_its_reason(decide):
    prediction = decide(box(), WALL, reach=lambda *_: "the arm cannot reach it").prediction()
    assert prediction.status == "no_safe_action"
    assert "the arm cannot reach it" in [rejected.reason for rejected in prediction.rejected]


def test_alternatives_are_distinct_and_in_falling_order(decide):
    choices = decide(box(), WALL).choices
    assert len(choices) > 1
    for better, worse in combinations(choices, 2):
        assert better.q >= worse.q
        assert (
            better.angle_deg != worse.angle_deg
            or math.dist(better.action.point_m, worse.action.point_m) > 0.025
        )


def test_an_action_is_not_repeated_unless_the_object_has_moved(planner, decide):
    before = decide(box(), WALL)
    made = before.choices[0].action

    def choices_after(attempt):
        again = frame(box(), WALL, **LOOK)
        return planner.decide(again, Options(), SITE, attempts=[attempt]).choices

    assert made not in [choice.action for choice in choices_after(before.attempt())]
    assert choices_after(Attempt(made, box(0.19).outline_m))[0].action == made


def test_an_action_names_the_wall_that_it_relies_on(decide):
    seen = decide(box(0.2), WALL, angles_deg=[0]).prediction()
    assert seen.action.wall.contact_m[0] == pytest.approx(0.301, abs=0.008)
    assert seen.action.wall.gap_m == pytest.approx(0.026, abs=0.01)
    assert seen.action.wall.height_m == pytest.approx(0.02, abs=0.004)
    assert seen.action.wall.fixture is None
    low_m, high_m = WALL.footprint_m.min(axis=0), WALL.footprint_m.max(axis=0)
    assert np.min(seen.action.wall.outline_m, axis=0) == pytest.approx(low_m, abs=0.015)
    assert np.max(seen.action.wall.outline_m, axis=0) == pytest.approx(high_m, abs=0.015)
    # The upper fingertip leads by 43 mm and its own thickness, and the wrist is 9 cm wide.
    footprint_m = np.subtract(seen.action.footprint_m, seen.action.start_m)
    assert footprint_m.max(axis=0) == pytest.approx((0.0475, 0.045), abs=0.001)

    rail = {"outline_m": WALL.footprint_m.tolist(), "height_m": 0.02, "name": "rail"}
    listed = decide(box(0.2), angles_deg=[0], fixtures=[rail]).prediction()
    assert listed.action.wall.fixture == "rail"
    assert "fixture rail" in listed.reason


def test_a_wall_past_the_tables_edge_does_not_count(planner):
    far_wall = block(0.55, 0.2, (0.04, 0.5, 0.05))
    picture = frame(box(), far_wall, table_m=(-1, -1, 0.33, 1), **LOOK)
    decision = planner.decide(picture, Options(angles_deg=[0]), SITE)
    assert (decision.status, decision.reason[:14]) == ("no_wall", "The table ends")


def test_a_callers_own_action_is_offered_only_if_the_guard_passes_it(decide):
    best = decide(box(), WALL).prediction().action
    own = {"x_m": best.x_m - 0.028, "y_m": best.y_m, "angle_deg": best.angle_deg}
    offered = decide(box(), WALL, action=own).prediction()
    assert (offered.action.x_m, offered.alternatives[0]) == (pytest.approx(best.x_m - 0.03), best)

    far_side_m = box().outline_m.max(axis=0) - 0.015
    refused = decide(box(), WALL, action={"x_m": far_side_m[0], "y_m": 0.2, "angle_deg": 0})
    assert (refused.status, refused.choices) == ("no_safe_action", ())
    assert "would meet the target" in refused.reason


def test_an_excluded_action_is_not_offered_again(decide):
    first, second = (
        decide(box(), WALL).prediction().action,
        decide(box(), WALL).prediction().alternatives[0],
    )
    assert decide(box(), WALL, exclude=[first.model_dump()]).prediction().action == second


@pytest.mark.parametrize("y_m", [0.1, 0.3])
def test_a_point_chooses_between_objects(decide, y_m):
    things = box(0.24, 0.1, side_m=0.12), box(0.24, 0.3, side_m=0.12), WALL
    assert decide(*things, target_m=(0.24, y_m)).prediction().action.y_m == pytest.approx(
        y_m, abs=0.06
    )
    assert decide(*things, target_m=(0.05, y_m)).status == "no_target"


def test_a_second_look_passes_the_same_scene_and_stops_for_a_hand(planner, decide):
    things = box(0.16), WALL
    decision = decide(*things)
    choice, hand = decision.choices[0], block(0.28, 0.2, (0.035, 0.1, 0.02))
    assert planner.recheck(decision, choice, frame(*things, seed=1, **LOOK)) is None
    assert "appeared" in planner.recheck(decision, choice, frame(*things, hand, seed=1, **LOOK))


def test_a_shadow_on_the_target_is_mentioned_and_a_new_one_stops_the_second_look(planner):
    def look(*things):
        return frame(box(), WALL, *things, camera=slanting(90))

    clear, shaded = look(), look(block(0.265, 0.09, (0.025, 0.02, 0.16)))
    before, after = (planner.decide(each, Options(), SITE) for each in (clear, shaded))
    assert ("hidden" in before.reason, "hidden" in after.reason) == (False, True)
    assert "now hides" in planner.recheck(before, before.choices[0], shaded)
    assert planner.recheck(after, after.choices[0], shaded) is None


def test_an_object_that_no_finger_can_get_behind_is_not_blamed_on_the_wall(planner):
    picture = frame(box(-0.04), block(0.1, 0.2, (0.04, 0.36, 0.02)))
    decision = planner.decide(picture, Options(angles_deg=[0]), SITE)
    assert decision.status == "no_safe_action"
    assert "outside the workspace" in decision.reason


def test_each_miss_lowers_the_stated_chance_until_the_planner_gives_up(planner):
    picture = frame(box(), WALL, **LOOK)
    miss = Attempt(Action(0, 0, 3), box(0.2).outline_m, expected_grasp=True)
    elsewhere = replace(miss, outline_m=box(0.05).outline_m)
    fresh, once, often = (
        planner.decide(picture, Options(), SITE, attempts=attempts).prediction()
        for attempts in ([elsewhere] * 6, [miss], [miss] * 6)
    )
    assert once.action.grasp_chance == pytest.approx(0.7 * fresh.action.grasp_chance, abs=0.01)
    assert (often.status, often.action) == ("no_safe_action", None)


def test_a_short_wall_between_two_directions_can_be_reached(decide):
    short = replace(block(0.4, 0.165, (0.03, 0.1, 0.03)), yaw_rad=0.4)
    assert decide(box(0.06, 0.04, side_m=0.1), short).status == "ok"
