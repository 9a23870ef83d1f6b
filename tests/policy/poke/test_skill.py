"""The poke skill through the planner, with the shipped weights and the physics."""

import math

import numpy as np
import pytest

from tests.scenes import D400, SITE, WALL, block, box, frame, layout, rectangle, slanting
from wallgrasp.perception.frame import GoalPicture
from wallgrasp.perception.matching import match
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.episode import MAX_ACTIONS, Episode
from wallgrasp.sim.layout import FlatObject
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options

LOOK = {"camera": slanting(45, 20), "noise": D400}


def book(x_m, y_m):
    return FlatObject(rectangle(x_m, y_m, 0.14, 0.1), 0.025)


@pytest.fixture(scope="module")
def planner():
    return Planner.load()


@pytest.fixture
def predict(planner):
    def predict(*things, picture=None, **options):
        goal = picture and GoalPicture(frame(*picture, seed=1, **LOOK).depth)
        asked = Options(**{"skill": "poke"} | options)
        return planner.decide(frame(*things, **LOOK), asked, SITE, goal=goal).prediction()

    return predict


def job(planner, episode, options):
    """Acts until there is no action or a grasp. Gives the last status, and the skills used."""
    skills, attempts = [], []
    for _ in range(MAX_ACTIONS):
        decision = planner.decide(episode.camera.capture(), options, SITE, attempts=attempts)
        if not decision.choices:
            return decision.status, skills
        outcome = episode.attempt(decision.choices[0].action, decision.choices[0].motion)
        assert not outcome.collided
        skills.append(decision.outcome.skill)
        attempts.append(decision.attempt())
        if outcome.grasped:
            return "grasped", skills
    return "out of actions", skills


def test_a_poke_keeps_to_its_definition_and_ends_about_as_expected(planner):
    episode = Episode(layout(book(0.15, 0.2), **LOOK), SITE)
    options = Options(skill="poke", goal={"shift_m": (0.1, 0.02), "turn_deg": 40})
    decision = planner.decide(episode.camera.capture(), options, SITE)
    action, best = decision.prediction().action, decision.choices[0]
    assert best.action.push_m <= 0.05 < math.dist(action.start_m, (action.x_m, action.y_m)) <= 0.1

    episode.attempt(best.action, best.motion)
    error = match(np.array(action.expected_outline_m), episode.outlines_m()[0]).displacement
    assert (error.distance_m < 0.012, abs(math.degrees(error.turn_rad)) < 10) == (True, True)


def test_an_object_is_taken_round_a_wall_to_its_goal(planner):
    goal_m = rectangle(0.32, 0.14, 0.14, 0.1)
    episode = Episode(layout(book(0.07, 0.14), block(0.2, 0.08, (0.02, 0.2, 0.03)), **LOOK), SITE)
    status, _ = job(planner, episode, Options(skill="poke", goal={"outline_m": goal_m.tolist()}))
    left = match(episode.outlines_m()[0], goal_m).displacement
    assert (status, left.distance_m < 0.015) == ("at_goal", True)


def test_an_object_beyond_its_wall_is_poked_round_it_and_grasped_only_if_that_is_allowed(planner):
    scene = layout(box(0.28, 0.22, side_m=0.11), block(0.19, 0.2, (0.025, 0.15, 0.03)), **LOOK)
    assert job(planner, Episode(scene, SITE), Options()) == ("no_wall", [])
    status, skills = job(planner, Episode(scene, SITE), Options(may_poke=True))
    assert (status, skills[0], skills[-1]) == ("grasped", "poke", "grasp")


@pytest.mark.parametrize("things", [[box()], [box(), WALL, block(0.22, 0.2, (0.05,) * 3, 0.03)]])
def test_no_poke_is_offered_with_no_wall_or_with_a_load(predict, things):
    assert predict(*things, skill="grasp", may_poke=True).action is None


def test_of_two_objects_the_one_that_the_picture_has_moved_is_poked(predict):
    stays = box(0.3, 0.3, side_m=0.11)
    answer = predict(book(0.1, 0.1), stays, picture=[book(0.1, 0.18), stays])
    assert np.mean(answer.target.outline_m, axis=0) == pytest.approx((0.1, 0.1), abs=0.03)
    assert answer.goal.distance_m == pytest.approx(0.08, abs=0.006)
    assert predict(book(0.1, 0.1), stays, picture=[book(0.1, 0.1), stays]).status == "at_goal"


def test_an_excluded_poke_gives_way_to_its_alternative(predict):
    first = predict(book(0.15, 0.2), goal={"shift_m": (0.1, 0)})
    exclude = [first.action.model_dump()]
    assert (
        predict(book(0.15, 0.2), goal={"shift_m": (0.1, 0)}, exclude=exclude).action
        == (first.alternatives[0])
    )


@pytest.mark.parametrize(
    ("asked", "status", "cause"),
    [
        ({"goal": {"shift_m": (0.4, 0)}}, "no_safe_action", "outside the workspace"),
        ({"goal": {"shift_m": (0.17, 0)}}, "no_safe_action", "Something stands"),
        ({"picture": [WALL]}, "no_target", "shows no flat object"),
        ({"picture": [box(0.15, side_m=0.2)]}, "no_target", "shape of the goal"),
    ],
)
def test_a_goal_that_cannot_be_reached_is_explained(predict, asked, status, cause):
    answer = predict(book(0.15, 0.2), WALL, **asked)
    assert (answer.status, cause in answer.reason) == (status, True)


@pytest.mark.parametrize(
    "asked", [{}, {"goal": {}, "picture": [WALL]}, {"skill": "grasp", "goal": {}}]
)
def test_a_poke_takes_one_goal_and_a_grasp_none(predict, asked):
    with pytest.raises(InputError, match="goal"):
        predict(book(0.15, 0.2), **asked)


def test_a_whole_turn_is_none_and_a_line_is_no_outline(predict):
    assert predict(book(0.15, 0.2), goal={"turn_deg": 360}).status == "at_goal"
    with pytest.raises(ValueError, match="10 mm²"):
        predict(book(0.15, 0.2), goal={"outline_m": [(0.1, 0.2), (0.2, 0.3), (0.3, 0.4)]})
