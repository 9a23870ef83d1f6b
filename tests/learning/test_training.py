import csv
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import safetensors.torch
import torch

from wallgrasp.learning.collection import collect
from wallgrasp.learning.experience import NONE, Experience
from wallgrasp.learning.kidqn import on_object
from wallgrasp.learning.methods import Method, Network
from wallgrasp.learning.recipe import Recipe
from wallgrasp.learning.start import first_network
from wallgrasp.learning.training import Training
from wallgrasp.policy.models import SHIPPED
from wallgrasp.policy.networks.compact import CompactNetwork
from wallgrasp.policy.networks.weights import load_weights, save_weights
from wallgrasp.sim.suites import TRAINING_SEEDS
from wallgrasp.wire.errors import InputError


def test_collected_actions_lie_on_the_object_and_lead_to_later_rows(tmp_path):
    shard = collect(
        SHIPPED, Recipe(1, 4, 1, suites={"low": 1}), TRAINING_SEEDS.start, 2, tmp_path / "shard"
    )
    rows = Experience(**safetensors.torch.load_file(shard))
    tried = rows.cells != NONE
    assert on_object(rows.marks).flatten(1).gather(1, rows.cells % 1600)[tried].float().mean() > 0.9
    assert rows.offered[tried].all()
    assert rows.grasped.any()
    assert (rows.successors > 0).any()
    assert not (rows.grasped & (rows.successors > 0)).any()
    assert (torch.arange(len(rows))[:, None] + rows.successors).max() < len(rows)


def test_the_papers_methods_try_actions_anywhere(tmp_path):
    save_weights(CompactNetwork(), tmp_path / "new")
    recipe = Recipe(1, 4, 1, suites={"tall": 1}, network=Network.COMPACT, method=Method.DQN)
    shard = collect(tmp_path / "new", recipe, TRAINING_SEEDS.start, 1, tmp_path / "shard")
    rows = Experience(**safetensors.torch.load_file(shard))
    tried = rows.cells != NONE
    assert on_object(rows.marks).flatten(1).gather(1, rows.cells % 1600)[tried].float().mean() < 0.6


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C to a process group")
def test_training_survives_ctrl_c_and_resumes(tmp_path):
    command = [
        Path(sys.executable).parent / "wallgrasp",
        "train",
        "--out",
        tmp_path,
        "--batch-size",
        "4",
        "--capacity",
        "1000",
    ]

    def progress():
        path = tmp_path / "checkpoint.pt"
        return torch.load(path) if path.exists() else {"now": {"updates": 0}}

    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as first:
        while first.poll() is None and not progress()["now"]["updates"]:
            time.sleep(0.2)
        os.killpg(first.pid, signal.SIGINT)
        assert "the same command resumes" in first.communicate()[0]
    assert first.returncode == 0
    stopped = progress()

    subprocess.run([*command, "--minutes", str(stopped["now"]["minutes"] + 0.05)], check=True)
    finished = progress()
    assert finished["now"]["updates"] > stopped["now"]["updates"]
    assert finished["next_seed"] > stopped["next_seed"]
    with (tmp_path / "curves.csv").open() as curves:
        assert int(list(csv.DictReader(curves))[-1]["updates"]) == finished["now"]["updates"]
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert torch.equal(
        load_weights(tmp_path / "kidqn.safetensors").finder.head.bias,
        finished["average"]["finder.head.bias"],
    )
    with pytest.raises(InputError, match="a run with seed 0"):
        Training(Recipe(1, 4, 1000, seed=1), tmp_path)


def test_training_does_not_overwrite_weights_that_it_cannot_resume(tmp_path):
    (tmp_path / "kidqn.safetensors").write_bytes(b"precious")
    with pytest.raises(InputError, match="no checkpoint"):
        Training(Recipe(1, 4, 1000), tmp_path)


def test_a_run_starts_from_the_weights_that_it_is_given():
    network = first_network(Recipe(1, 4, 1000, start_from=SHIPPED))
    torch.testing.assert_close(network.state_dict(), safetensors.torch.load_file(SHIPPED))


def test_weights_of_another_network_are_refused_as_a_start(tmp_path):
    recipe = Recipe(1, 4, 1000, network=Network.PAPER, method=Method.KI_DQN, start_from=SHIPPED)
    with pytest.raises(InputError, match="needs --network guided"):
        Training(recipe, tmp_path)
