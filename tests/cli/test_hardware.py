"""`wallgrasp serve` on the vendors' libraries."""

import os
import socket
from contextlib import contextmanager

import numpy as np
import pytest

from tests.bench import TOKEN
from tests.command import approve, client_of, ended, served
from tests.drivers.sources import recorded
from tests.emulated import SITE, needs_hardware_libraries
from tests.scripted import wait_until
from wallgrasp.drivers.ur import dashboard
from wallgrasp.emulator.cell import WORKSPACE_TO_BASE
from wallgrasp.emulator.network import HOSTS
from wallgrasp.perception.files import encode_frame
from wallgrasp.sim.cell import SimCell

pytestmark = needs_hardware_libraries

MAX_ACTIONS = 15


@contextmanager
def client_for(folder, toml):
    (folder / "cell.toml").write_text(toml)
    with (
        served(folder, WALLGRASP_TOKEN=TOKEN) as server,
        client_of(server.address, TOKEN) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def frame():
    return SimCell(SITE, None).camera.capture()


def test_the_emulated_cell_grasps_through_the_real_libraries(tmp_path):
    with client_for(tmp_path, "robot = 'emulated'\n[sim]\nspeed = 'unpaced'") as client:
        state = client.post("/sim/scene", json={"suite": "low", "seed": 1_000_003}).json()
        assert (state["robot"], state["locked"], state["troubles"]) == ("emulated", None, [])
        assert client.get("/sim/view").headers["content-type"] == "image/jpeg"

        action = client.post("/predict").json()["action"]
        tip_m = WORKSPACE_TO_BASE @ np.array([action["x_m"], action["y_m"], 0, 1])
        assert action["tcp_pose"][:3] == pytest.approx(tip_m[:3], abs=1e-4)

        for _ in range(MAX_ACTIONS):
            if (run := ended(client, approve(client)))["state"] != "pushed":
                break
        assert (run["state"], run["detail"], run["robot"]) == ("grasped", None, "emulated")


def test_without_its_devices_a_real_cell_starts_names_them_and_refuses_to_grasp(tmp_path, frame):
    host = HOSTS[-1 - os.getpid() % 100]
    toml = f"robot = 'ur'\n[arm]\nhost = '{host}'\nmodel = 'UR5e'\n[camera]\nserial = 'absent'"
    with socket.socket() as reserved:
        # Bound and not listening: it refuses connections, and no emulator can move in.
        reserved.bind((host, dashboard.PORT))
        with client_for(tmp_path, toml) as client:
            wait_until(lambda: len(client.get("/state").json()["troubles"]) == 2, 0.1)
            arm, camera = client.get("/state").json()["troubles"]
            assert f"No UR dashboard answers at {host}" in arm
            assert "plugged in" in camera

            refusal = client.post("/proposals").json()
            assert (refusal["status"], refusal["type"]) == (409, "urn:wallgrasp:problem:locked")
            assert "Calibrate" in client.post("/proposals/recovery").json()["detail"]
            files = {name.split(".")[0]: content for name, content in encode_frame(frame).items()}
            assert client.post("/predict", files=files).status_code == 200
            assert client.post("/stop").json()["mode"] == "latched"


def test_without_a_robot_it_predicts_from_a_recording(tmp_path, frame):
    recorded(tmp_path / "table.db3", [frame] * 5)
    toml = (
        "robot = 'none'\n[site]\napron_m = 0.3\n[camera]\nrecording = 'table.db3'\n"
        f"camera_to_workspace = {frame.camera_to_workspace.tolist()}"
    )
    with client_for(tmp_path, toml) as client:
        prediction = client.post("/predict").json()
        assert (prediction["status"], prediction["action"]["tcp_pose"]) == ("ok", None)
        assert client.post("/proposals").status_code == 409
