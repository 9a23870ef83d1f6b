import json
from threading import Event

import numpy as np
import pytest
import safetensors.numpy
import torch
from typer.testing import CliRunner

from wallgrasp.cli import app
from wallgrasp.learning.poke.collection import collect
from wallgrasp.learning.poke.experience import Experience
from wallgrasp.learning.poke.joint import JointLearner
from wallgrasp.learning.poke.training import PokeTraining
from wallgrasp.policy.networks.weights import load_poke_weights
from wallgrasp.policy.poke.inputs import MOVE_UNITS
from wallgrasp.sim.suites import TRAINING_SEEDS
from wallgrasp.wire.errors import InputError

POKES = 60


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run's, with its pokes already collected."""
    folder = tmp_path_factory.mktemp("run")
    (folder / "experience").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wallgrasp.learning.poke.collection.POKES_A_FILE", POKES)
        collect(TRAINING_SEEDS[0], folder / f"experience/{TRAINING_SEEDS[0]}.safetensors")
    return folder


@pytest.fixture
def experience(folder):
    return Experience(list(folder.glob("experience/*")))


def test_a_stored_poke_moves_the_outline_along_it_and_turns_it_away_from_it(folder, experience):
    stored = safetensors.numpy.load_file(next(folder.glob("experience/*")))
    assert {name: len(rows) for name, rows in stored.items()} == dict.fromkeys(stored, POKES)
    batch = experience.sample(300, np.random.default_rng(0))
    along_m, _, turn_rad = (batch.moves.numpy() * MOVE_UNITS).T
    aside, push = batch.pokes.features[:, 3], batch.pokes.features[:, -1]
    assert np.corrcoef(along_m, push)[0, 1] > 0.6
    assert np.corrcoef(turn_rad, aside)[0, 1] < -0.25


@pytest.mark.parametrize("forward_weight", [0, 0.1])
def test_the_forward_model_learns_only_if_it_has_weight(experience, forward_weight):
    torch.manual_seed(0)
    learner = JointLearner(experience, forward_weight, np.random.default_rng(0))
    first, *_, last = (learner.update(3e-3) for _ in range(25))
    assert last.inverse < 0.85 * first.inverse
    assert (last.forward < 0.7 * first.forward) == bool(forward_weight)


def test_a_stopped_run_resumes_and_refuses_another_recipe(folder):
    lines = []

    def sit(**changes):
        stop, run = (
            Event(),
            PokeTraining(folder, POKES, **{"minutes": 60, "forward_weight": 0.1} | changes),
        )
        run.run(1, stop, lambda _, line: (lines.append(line), stop.set()))
        return load_poke_weights(run.weights)

    first, second = sit(), sit()
    assert [line.split()[0] for line in lines] == ["1", "2"]
    assert not torch.equal(first.length[0].weight, second.length[0].weight)
    with pytest.raises(InputError, match=r"λ 0\.1"):
        sit(forward_weight=0)


def test_evaluate_shows_the_shipped_model_reaching_goals_whose_angle_the_blob_misses(tmp_path):
    arguments = "evaluate --skill poke --suite far --scenes 3 --validation --workers 1 --json"
    assert CliRunner().invoke(app, [*arguments.split(), f"{tmp_path}/j"]).exit_code == 0
    summaries = {
        each["policy"]: each["summary"] for each in json.loads((tmp_path / "j").read_text())
    }
    assert (
        summaries["lookahead"]["reached"]["value"] == summaries["scripted"]["reached"]["value"] == 1
    )
    assert summaries["blob"]["distance_m"] < 0.015
    assert summaries["blob"]["turn_deg"] > 10
