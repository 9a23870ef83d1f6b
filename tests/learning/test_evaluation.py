import json

import pytest
from typer.testing import CliRunner

from tests.scenes import SITE, WALL, box, layout
from wallgrasp.cli import app
from wallgrasp.learning.evaluation import Conditions, Trial, play, play_all, summarise
from wallgrasp.learning.players import BASELINES
from wallgrasp.learning.search import shortest_solution
from wallgrasp.policy.models import SHIPPED
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.suites import VALIDATION_SEEDS


def test_a_collision_spoils_strict_success_and_a_failures_actions_still_count():
    clean, bumped, failed = (
        Trial(0, True, 1, 0, 40, None),
        Trial(1, True, 2, 1, 60, None),
        Trial(2, False, 15, 0, 9, None),
    )
    summary = summarise([clean] * 8 + [bumped, failed])
    assert (summary.lenient.value, summary.strict.value, summary.collisions) == (0.9, 0.8, 1)
    assert summary.actions_per_grasp.value == pytest.approx(25 / 9)
    wilsons_interval = 0.490, 0.943
    assert (summary.strict.low, summary.strict.high) == pytest.approx(wilsons_interval, abs=0.001)


def test_stated_chances_are_compared_with_the_actions_that_grasped():
    at_once = Trial(0, True, 1, 0, 40, None, (0.9,))
    at_the_second_try = Trial(1, True, 2, 0, 40, None, (0.9, 0.9))
    assert summarise([at_once] * 8 + [at_the_second_try]).chance_error == pytest.approx(0)
    assert summarise([at_the_second_try]).chance_error == pytest.approx(0.4)


@pytest.mark.parametrize(("x_m", "actions"), [(0.225, 1), (0.13, 2)])
def test_the_search_finds_the_fewest_actions_and_leaves_the_scene_alone(x_m, actions):
    episode = Episode(layout(box(x_m), WALL), SITE)
    assert len(shortest_solution(episode)) == actions
    assert episode.object_shapes()[0].centroid.x == pytest.approx(x_m, abs=1e-4)


def test_a_refusal_is_a_failure():
    trial = play(lambda episode: iter(["no_wall"]), Episode(layout(box(), WALL), SITE), 0)
    assert (trial.grasped, trial.refusal) == (False, "no_wall")


@pytest.mark.parametrize(("things", "excused"), [((box(), WALL), False), ((WALL,), True)])
def test_a_refusal_is_excused_only_if_the_search_finds_nothing(monkeypatch, things, excused):
    monkeypatch.setitem(BASELINES, "idle", lambda episode: iter(["no_wall"]))
    conditions = Conditions(excusing=True, altered=lambda _: layout(*things))
    (trial,) = play_all("idle", "low", [0], conditions)
    assert summarise([trial, Trial(1, True, 1, 0, 40, None)]).strict.value == (
        1 if excused else 0.5
    )


@pytest.mark.parametrize(
    ("suite", "use_color"), [("low", True), ("low", False), ("tall", True), ("varied", True)]
)
def test_the_shipped_weights_grasp_without_a_collision(suite, use_color):
    summary = summarise(play_all(SHIPPED, suite, VALIDATION_SEEDS[:12], Conditions(use_color)))
    assert summary.strict.value >= 10 / 12
    assert summary.collisions == 0


def test_evaluate_reports_the_weights_beside_both_baselines(tmp_path):
    arguments = [
        "evaluate",
        "--scenes",
        "3",
        "--validation",
        "--workers",
        "1",
        "--json",
        str(tmp_path / "out.json"),
    ]
    assert "Strict" in CliRunner().invoke(app, arguments).stdout
    results = json.loads((tmp_path / "out.json").read_text())
    assert [result["policy"].split("@")[0] for result in results] == ["kidqn", "scripted", "random"]
    assert [trial["seed"] for trial in results[1]["trials"]] == list(VALIDATION_SEEDS[:3])
    assert results[1]["summary"]["lenient"]["value"] == 1


@pytest.mark.parametrize(
    ("suite", "seed"),
    [("low", 43), ("low", 72), ("varied", 36)],
    ids=["a tip slips out", "a tip slips out at a corner", "a jam at a tall wall"],
)
def test_closing_and_lifting_stay_under_the_force_limit(suite, seed):
    (trial,) = play_all("scripted", suite, [VALIDATION_SEEDS[seed]])
    assert (trial.grasped, trial.collisions) == (True, 0)
    assert trial.peak_force_n < 50
