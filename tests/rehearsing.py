"""A served Cell with its Guide, on an emulated arm whose tool is not as drawn."""

import math
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pytest
from fastapi.testclient import TestClient
from scipy.spatial.transform import Rotation

from tests.bench import BEARER, TOKEN
from tests.emulated import SITE
from tests.scripted import ManualTime, ScriptedPlanner, wait_until
from wallgrasp.cell.archive import Archive
from wallgrasp.cell.commissioning.guide import Guide
from wallgrasp.cell.commissioning.outfit import calibrated_rig
from wallgrasp.cell.commissioning.store import load_calibration
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.history import History
from wallgrasp.cli.hardware import rehearsed
from wallgrasp.emulator.cell import ELBOW_UP, EmulatedCell, emulated_arm
from wallgrasp.emulator.remote import start_emulator
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.web.access import Access
from wallgrasp.web.app import create_app

_DRAWN = emulated_arm(SITE)
_COUPLING = tool_pose((0.001, 0, 0.011), math.pi / 2, 0)
_BOLTED = replace(_DRAWN, tool_to_flange=_COUPLING @ _DRAWN.tool_to_flange)
TRUE_ARM = replace(_BOLTED, park_joints_rad=_BOLTED.joints(SITE.stations.park, ELBOW_UP))


@pytest.fixture(scope="module")
def devices():
    with (
        start_emulator(TRUE_ARM, SITE, None) as emulator,
        closing(EmulatedCell(emulator, TRUE_ARM, SITE)) as cell,
    ):
        yield cell


@pytest.fixture
def hardware(devices):
    devices.emulator.clear_table()
    devices.robot.refit(TRUE_ARM, SITE, None)
    hardware = rehearsed(devices, seed=0)
    hardware.hands.lead(SITE.stations.park)
    return hardware


@dataclass
class Service:
    cell: Cell
    app: object
    client: TestClient

    def ask(self, method, path, body=None):
        answer = self.client.request(method, path, json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def refusal(self, method, path, body=None, status=409):
        answer = self.client.request(method, path, json=body)
        assert answer.status_code == status, answer.text
        return answer.json()["detail"]

    def approve(self, proposal):
        run_id = self.ask("POST", f"/proposals/{proposal['id']}/approve")["id"]
        wait_until(lambda: self.cell.run(run_id).ended_at, 0.02)
        return self.cell.run(run_id)

    def run(self, kind, body=None):
        return self.approve(self.ask("POST", f"/proposals/{kind}", body))


@contextmanager
def service_on(hardware, folder):
    """Wired as the command does it, with a clock that a busy computer cannot make late."""
    clock, path = ManualTime().clock, folder / "calibration.json"
    archive = Archive(folder / "pictures", retention_mib=10)
    saved = hardware.exact or load_calibration(path)
    with (
        closing(History(folder / "history.sqlite3")) as history,
        closing(Access(folder / "access.sqlite3", clock)) as access,
        closing(
            Cell(calibrated_rig(hardware, saved), ScriptedPlanner(), history, archive, clock)
        ) as cell,
    ):
        access.adopt_token(TOKEN)
        guide = Guide(cell, hardware, saved, None if hardware.hands else path)
        app = create_app(cell, access, guide=guide)
        with TestClient(app, "http://localhost", headers=BEARER) as client:
            yield Service(cell, app, client)


def camera_error(saved, emulator):
    """In metres and degrees, in the base's frame: a taught workspace is where the hand put it."""
    found = np.array(saved["workspace_to_base"]) @ saved["camera"]["camera_to_workspace"]
    true = TRUE_ARM.workspace_to_base @ emulator.truth().camera_to_workspace
    turn = Rotation.from_matrix(found[:3, :3].T @ true[:3, :3])
    return math.dist(found[:3, 3], true[:3, 3]), math.degrees(turn.magnitude())
