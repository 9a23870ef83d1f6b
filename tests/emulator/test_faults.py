"""Each fault, injected in a phase of a grasp that was approved through the server.

With ALL_FAULTS=1, in every phase and in real time.
"""

import os
import signal
from contextlib import contextmanager

import pytest

from tests.bench import TOKEN
from tests.command import approve, client_of, ended
from tests.emulated import LENIENT, PARK, PATIENCE_S, SITE, grasp_motion, needs_hardware_libraries
from tests.emulator.faulting import kill, server_on, server_process_on
from tests.scripted import bare_table, wait_until
from wallgrasp.emulator.faults import Fault
from wallgrasp.geometry.motion import Phase
from wallgrasp.geometry.poses import coincide
from wallgrasp.perception.files import encode_frame

pytestmark = needs_hardware_libraries

EVERY_PHASE = os.environ.get("ALL_FAULTS") == "1"
STOPPING_S = 0.3
DRIVER_KILLED = "driver_killed"
GRASP = grasp_motion()
PHASES = tuple(dict.fromkeys(step.phase for step in (*GRASP.steps, *GRASP.if_held)))
CARRYING = (Phase.BACK_OUT, Phase.CARRY, Phase.SET_DOWN)
TABLE = {
    # The fault: the phase taken by default, and the cause and the next step that must be shown.
    Fault.LINK_CLOSED: (Phase.APPROACH, "closed the link", "Check the cable"),
    Fault.CONTROL_CLOSED: (Phase.APPROACH, "closed the link", "Check the cable"),
    Fault.LINK_SILENT: (Phase.DESCEND, "went silent", "Check the cable"),
    Fault.PROTECTIVE_STOP: (Phase.SHOVEL, "protective stop", "unlock it at the pendant"),
    Fault.EMERGENCY_STOP: (Phase.LIFT, "emergency stop", "Release it"),
    Fault.SAFEGUARD_PAUSE: (Phase.BACK_OUT, "safeguard stop", "Clear the guarded area"),
    Fault.LOCAL_MODE: (Phase.PARK, "local mode", "Switch it to remote"),
    Fault.OVER_FORCE: (Phase.SET_DOWN, "touched", "Clear"),
    Fault.GRIPPER_FAULT: (Phase.CLOSE, "fault 14", "Check it and its cable"),
    Fault.DROPPED_OBJECT: (Phase.CARRY, "dropped", "Find it"),
    Fault.CAMERA_LOST: (Phase.TOUCH_DOWN, "camera was lost", "plug it in again"),
    DRIVER_KILLED: (Phase.RELEASE, "driver crashed", "See the server's log"),
}


def phases(usual, possible=PHASES):
    return possible if EVERY_PHASE else (usual,)


@contextmanager
def operator_of(emulated, folder, pause_in=None):
    with server_on(emulated, folder, pause_in) as address, client_of(address, TOKEN) as client:
        yield client


def strike(client, emulator, phase, blow):
    """Start a grasp and deliver the blow in a phase. Returns the run's path and the time."""
    run_path = approve(client)
    assert emulator.await_pause(PATIENCE_S)
    try:
        assert client.get(run_path).json()["phase"] == phase
        struck_s = emulator.truth().time_s
        blow()
    finally:
        emulator.resume(1.0 if EVERY_PHASE else LENIENT)
    return run_path, struck_s


def problem(answer):
    return answer.json()["type"].removeprefix("urn:wallgrasp:problem:")


@pytest.fixture
def assert_at_rest_until_recovered(emulated, record_property):
    emulator = emulated.emulator

    def check(client, run, struck_s):
        state = client.get("/state").json()
        assert (state["latch"]["detail"], state["needs_recovery"]) == (run["detail"], True)
        assert "then reset" in run["detail"]

        # Mending lifts a safeguard stop, upon which a controller would go on by itself.
        emulator.mend()
        assert problem(client.post("/proposals/recovery")) == "latched"
        assert client.post("/reset").json()["mode"] == "idle"
        assert client.post(f"/proposals/{run['proposal_id']}/approve").status_code in (404, 409)
        assert problem(client.post("/proposals")) == "not-parked"
        recovery = client.post("/proposals/recovery").headers["location"]
        until_s = emulator.truth().time_s + 0.5
        wait_until(lambda: emulator.truth().time_s > until_s, 0.1)
        stopping_s = round(emulator.truth().moved_s - struck_s, 2)
        record_property("stopping_s", stopping_s)
        assert stopping_s <= STOPPING_S

        approval = client.post(f"{recovery}/approve")
        assert approval.status_code == 202, approval.text
        recovered = ended(client, approval.headers["location"])
        assert (recovered["state"], recovered["detail"]) == ("done", None)
        truth = emulator.truth()
        record_property("peak_force_n", round(truth.peak_force_n))
        assert coincide(truth.tool_to_workspace, PARK, 0.001)
        assert truth.opening_m == pytest.approx(SITE.tool.opening_m, abs=0.001)
        assert not truth.collided
        assert truth.peak_force_n < SITE.pace.move_limit_n

    return check


@pytest.mark.parametrize(
    ("fault", "phase"),
    [
        (fault, phase)
        for fault, (usual, _, _) in TABLE.items()
        for phase in phases(usual, CARRYING if fault == Fault.DROPPED_OBJECT else PHASES)
    ],
    ids=str,
)
def test_a_fault_stops_the_arm_until_a_reset_and_an_approved_recovery(
    emulated, tmp_path, assert_at_rest_until_recovered, fault, phase
):
    def blow():
        if fault == DRIVER_KILLED:
            kill(emulated.robot.child.process)
        else:
            emulated.emulator.inject(fault)

    with operator_of(emulated, tmp_path, phase) as client:
        run_path, struck_s = strike(client, emulated.emulator, phase, blow)
        run = ended(client, run_path)
        _, cause, next_step = TABLE[fault]
        assert run["state"] == "failed"
        assert cause in run["detail"]
        assert next_step in run["detail"]
        assert_at_rest_until_recovered(client, run, struck_s)
    with operator_of(emulated, tmp_path) as client:
        assert client.get(run_path).json() == run


@pytest.mark.parametrize("phase", phases(Phase.SHOVEL), ids=str)
def test_a_killed_server_leaves_the_arm_at_rest_and_the_next_one_recovers_it(
    emulated, tmp_path, assert_at_rest_until_recovered, phase
):
    emulator = emulated.emulator
    with (
        server_process_on(emulator, tmp_path, phase) as (server, address),
        client_of(address, TOKEN) as client,
    ):
        run_path, struck_s = strike(client, emulator, phase, lambda: kill(server))
    wait_until(lambda: not emulator.truth().program_running, 0.1)

    with operator_of(emulated, tmp_path) as client:
        run = client.get(run_path).json()
        assert run["state"] == "interrupted"
        assert "server went down" in run["detail"]
        assert_at_rest_until_recovered(client, run, struck_s)


@pytest.mark.skipif(os.name != "posix", reason="only POSIX can freeze a process")
def test_the_server_answers_while_the_driver_is_frozen_and_then_ends_it(
    emulated, tmp_path, assert_at_rest_until_recovered
):
    def freeze():
        os.kill(emulated.robot.child.process.pid, signal.SIGSTOP)

    files = {name.split(".")[0]: content for name, content in encode_frame(bare_table()).items()}
    with operator_of(emulated, tmp_path, Phase.APPROACH) as client:
        run_path, struck_s = strike(client, emulated.emulator, Phase.APPROACH, freeze)
        assert client.post("/stop").json()["mode"] == "stopping"
        assert client.post("/predict", files=files).status_code == 200
        assert client.get("/").status_code == 200
        run = ended(client, run_path)
        assert "crashed or hung" in run["detail"]
        assert_at_rest_until_recovered(client, run, struck_s)


def test_an_object_lost_before_the_grasp_is_confirmed_is_a_miss_not_a_fault(emulated, tmp_path):
    emulator = emulated.emulator
    with operator_of(emulated, tmp_path, Phase.LIFT) as client:
        run_path, _ = strike(
            client, emulator, Phase.LIFT, lambda: emulator.inject(Fault.DROPPED_OBJECT)
        )
        assert ended(client, run_path)["state"] == "pushed"
    assert coincide(emulator.truth().tool_to_workspace, PARK, 0.001)
