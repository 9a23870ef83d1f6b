"""The client and the pytest plugin, against the server that the plugin starts."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from tests.scenes import WALL, box, frame
from wallgrasp.client import Client, WallgraspError
from wallgrasp.testing import wallgrasp_cell, wallgrasp_server  # noqa: F401
from wallgrasp.wire.options import Options

SOMEONES_TESTS = """
import sys

def test_leaves_the_cell_latched_and_the_table_changed(wallgrasp_cell):
    assert wallgrasp_cell.state().robot == "sim"
    wallgrasp_cell.lay_scene("tall", 1_000_000)
    assert wallgrasp_cell.stop().latch

def test_gets_a_fresh_cell(wallgrasp_cell):
    state = wallgrasp_cell.state()
    assert (state.mode, state.latch, state.simulation.scene.suite) == ("idle", None, "low")
    assert not {"torch", "numba"} & sys.modules.keys()
"""


@pytest.fixture
def cell(request):
    return request.getfixturevalue("wallgrasp_cell")


def test_arrays_give_a_prediction(cell):
    picture = frame(box(), WALL)
    plain = cell.predict(picture.depth, picture.camera, picture.color, options={"apron_m": 0.3})
    assert (plain.action.expect, plain.action.angle_deg) == ("grasp", 0)

    lens = picture.camera.intrinsics
    same = cell.predict(
        np.ma.masked_equal(picture.depth[..., None], 0).astype(">f4"),
        {"depth_scale_m": np.float64(0.001), "camera_to_workspace": picture.camera_to_workspace},
        np.dstack([picture.color, picture.color[..., 0]]),
        camera_info=f"{{width: 320, height: 240, k: {lens.matrix.ravel().tolist()}, d: []}}",
        options=Options(apron_m=0.3),
    )
    assert same.action == plain.action


def test_options_may_hold_arrays_and_earlier_actions(cell):
    cell.lay_scene("low", 1_000_003)
    first = cell.predict().action
    second = cell.predict(options={"exclude": [first], "angles_deg": np.array([first.angle_deg])})
    assert second.angles_deg == [first.angle_deg]
    assert (second.action.x_m, second.action.y_m) != (first.x_m, first.y_m)


def test_a_proposal_is_rejected_and_its_alternative_run(cell):
    cell.lay_scene("low", 1_000_003)
    alternative = cell.reject(cell.propose(Options(q_maps=False)))
    run = cell.wait(cell.approve(alternative))
    assert run.proposal_id == alternative.id
    assert run.state in ("grasped", "pushed")
    assert cell.runs(1) == [run] == [cell.run(run.id)]
    assert run not in cell.runs(before=run)


def test_a_refusal_carries_its_problem_document(cell):
    cell.stop()
    with pytest.raises(WallgraspError, match="409") as refusal:
        cell.propose()
    assert refusal.value.problem.type == "urn:wallgrasp:problem:latched"
    assert cell.reset().mode == "idle"
    assert cell.reject(cell.propose_recovery()) is None


def test_no_answer_is_the_same_error_without_a_document():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with (
            Client(f"http://127.0.0.1:{deaf.getsockname()[1]}", "token", timeout_s=5) as client,
            pytest.raises(WallgraspError, match="got no answer") as failure,
        ):
            client.state()
    assert failure.value.problem is None


def test_the_plugin_serves_someone_elses_tests_and_ignores_their_real_cell(tmp_path):
    (tmp_path / "cell.toml").write_text('robot = "ur"\nmisspelt = 1\n[arm]\nhost = "127.0.0.1"\n')
    (tmp_path / "conftest.py").write_text('pytest_plugins = ["wallgrasp.testing"]')
    (tmp_path / "test_theirs.py").write_text(SOMEONES_TESTS)
    theirs = {"WALLGRASP_ROBOT": "ur", "WALLGRASP_CONFIG": "cell.toml", "wallgrasp_prot": "1"}
    command = [sys.executable, "-m", "pytest", f"--basetemp={tmp_path / 'scratch'}"]
    ran = subprocess.run(
        command, cwd=tmp_path, env=os.environ | theirs, capture_output=True, text=True
    )
    assert "2 passed" in ran.stdout, ran.stdout
