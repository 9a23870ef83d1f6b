"""The guided calibration by API, through the real drivers on the emulator."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.emulated import PARK, SITE, needs_hardware_libraries
from tests.rehearsing import TRUE_ARM, camera_error, service_on
from wallgrasp.cell.commissioning.store import save_calibration
from wallgrasp.emulator.faults import Fault
from wallgrasp.geometry.arm import Arm, nominal_tool_to_flange
from wallgrasp.geometry.poses import coincide, shifted, tool_pose
from wallgrasp.geometry.tool import Tool
from wallgrasp.wire.calibration import BOARD_SPOTS, Spot, TouchTest

pytestmark = needs_hardware_libraries

DRAFT = "/calibration/draft"
PAYLOAD = {"mass_kg": 1.3, "centre_m": [0, 0, 0.07]}
MIDDLE = {"right": 0.5, "down": 0.5}


@pytest.fixture
def rehearsal(hardware, tmp_path):
    with service_on(hardware, tmp_path) as service:
        yield service


@pytest.fixture
def real(hardware):
    """The same devices, taken for real ones about which nothing is known."""
    hardware.robot.refit(Arm("UR10e", nominal_tool_to_flange(SITE.tool)), SITE, None)
    return replace(hardware, hands=None, exact=None, site=replace(SITE, stations=None))


def proven(hardware, **binding):
    """The true calibration, as if it had been made and tested on a real cell."""
    exact = hardware.exact
    test = TouchTest(run_id="r", point_m=(0.2, 0.2), passed_by="me", passed_at=exact.saved_at)
    binding = exact.binding.model_copy(update={"rehearsal": False, **binding})
    return exact.model_copy(update={"binding": binding, "touch_test": test})


def teach(service, hands, spots):
    for spot in spots:
        hands.guide(spot)
        draft = service.ask("POST", f"{DRAFT}/poses/{spot}")["draft"]
    return draft


def finish(service):
    service.ask("POST", f"{DRAFT}/picture")
    service.ask("PUT", f"{DRAFT}/apron", {"apron_m": 0.3})
    return service.ask("POST", f"{DRAFT}/save")["saved"]


def test_a_real_cell_is_unlocked_by_calibrating_saving_and_a_touch_test(hardware, real, tmp_path):
    hands, emulator = hardware.hands, hardware.hands.emulator
    hands.begin()
    hands.lay_board()
    emulator.inject(Fault.GRIPPER_INACTIVE)
    with service_on(real, tmp_path) as service:
        for path in "/proposals", "/proposals/park":
            assert "has neither" in service.refusal("POST", path)
        service.ask("POST", DRAFT)
        assert "payload first" in service.refusal("POST", "/proposals/activation")
        service.ask("PUT", f"{DRAFT}/payload", PAYLOAD)
        assert service.run("activation").state == "done"
        assert emulator.truth().payload_kg == 1.3

        emulator.use_pendant(remote=False)
        teach(service, hands, Spot)
        assert not (tmp_path / "calibration.json").exists()
        saved = finish(service)
        assert np.array(saved["tool_to_flange"]) == pytest.approx(TRUE_ARM.tool_to_flange, abs=1e-3)
        off_m, off_deg = camera_error(saved, emulator)
        assert off_m < 0.002
        assert off_deg < 0.3

        emulator.use_pendant(remote=True)
        assert "touch test" in service.refusal("POST", "/proposals")
        proposal = service.ask("POST", "/proposals/touch-test", MIDDLE)
        assert "Run one first" in service.refusal(
            "POST", "/calibration/touch-test", {"passed": True}
        )
        run = service.approve(proposal)
        truth = emulator.truth()
        assert (run.state, truth.collided) == ("done", False)
        assert 0.002 < truth.tool_to_workspace[2, 3] < 0.005
        passed = service.ask("POST", "/calibration/touch-test", {"passed": True})["saved"]
        assert passed["touch_test"]["run_id"] == run.id
        assert math.dist(truth.tool_to_workspace[:2, 3], passed["touch_test"]["point_m"]) < 0.002

    with service_on(real, tmp_path) as restarted:
        assert "not parked" in restarted.refusal("POST", "/proposals")
        assert "Recover it first" in restarted.refusal("POST", "/proposals/activation")
        assert restarted.run("park").state == "done"
        assert restarted.ask("POST", "/proposals")["approvable"]
        assert "Guide a real arm" in restarted.refusal("POST", "/sim/hand", {"do": "park"})


@pytest.mark.parametrize(
    ("binding", "reason"),
    [
        ({"rehearsal": True}, "never unlocks a real arm"),
        ({"arm_model": "UR5e"}, "is for a UR5e"),
        ({"tool": Tool(finger_length_m=0.08)}, "tool.finger_length_m has changed"),
        ({"camera_serial": "other"}, "the calibration is for other"),
    ],
)
def test_another_cells_calibration_unlocks_nothing(hardware, real, tmp_path, binding, reason):
    save_calibration(proven(hardware, **binding), tmp_path / "calibration.json")
    with service_on(real, tmp_path) as service:
        assert reason in service.refusal("POST", "/proposals")
        assert reason in service.refusal("POST", "/proposals/touch-test", MIDDLE)


def test_another_arm_at_the_same_address_is_never_moved(hardware, real, tmp_path):
    save_calibration(proven(hardware, arm_serial="20195500001"), tmp_path / "calibration.json")
    with service_on(real, tmp_path) as service:
        proposal = service.ask("POST", "/proposals/touch-test", MIDDLE)
        detail = service.refusal("POST", f"/proposals/{proposal['id']}/approve")
        assert "the calibration is for 20195500001" in detail
        assert "no saved calibration" in service.refusal("POST", DRAFT, {"keep_arm": True})


def test_a_failed_touch_test_takes_back_an_earlier_pass(hardware, real, tmp_path):
    save_calibration(proven(hardware), tmp_path / "calibration.json")
    with service_on(real, tmp_path) as service:
        service.run("touch-test", MIDDLE)
        service.ask("POST", "/calibration/touch-test", {"passed": False})
        service.refusal("POST", "/calibration/touch-test", {"passed": True})
    with service_on(real, tmp_path) as restarted:
        assert "touch test" in restarted.refusal("POST", "/proposals")


def test_a_calibration_too_high_fails_its_touch_test_by_itself(hardware, real, tmp_path):
    calibration = proven(hardware)
    raised = shifted(np.array(calibration.workspace_to_base), (0, 0, 0.009)).tolist()
    wrong = calibration.model_dump() | {"workspace_to_base": raised, "touch_test": None}
    save_calibration(calibration.model_validate(wrong), tmp_path / "calibration.json")
    with service_on(real, tmp_path) as service:
        assert "did not find the table" in service.run("touch-test", MIDDLE).detail
        service.refusal("POST", "/calibration/touch-test", {"passed": True})


def test_a_bump_stops_every_look_until_the_camera_alone_is_calibrated_again(rehearsal, hardware):
    proposal = rehearsal.ask("POST", "/proposals")
    moved_s = hardware.hands.emulator.truth().moved_s
    rehearsal.ask("POST", "/sim/hand", {"do": "bump_camera"})
    for path in f"/proposals/{proposal['id']}/approve", "/proposals", "/predict":
        assert "appears 10 mm from its place" in rehearsal.refusal("POST", path)
    assert hardware.hands.emulator.truth().moved_s == moved_s

    stages = rehearsal.ask("POST", DRAFT, {"keep_arm": True})["draft"]["stages"]
    assert [stages[name]["state"] for name in ("table", "board")] == ["done", "open"]
    rehearsal.ask("POST", "/sim/hand", {"do": "lay_board"})
    teach(rehearsal, hardware.hands, BOARD_SPOTS)
    assert "arm at park" in rehearsal.refusal("POST", f"{DRAFT}/picture")
    hardware.hands.guide(Spot.PARK)
    assert camera_error(finish(rehearsal), hardware.hands.emulator)[0] < 0.002
    rehearsal.ask("POST", "/predict")


def test_a_draft_voids_the_proposal_and_discarding_it_restores_the_cell(rehearsal):
    saved, proposal = (
        rehearsal.ask("GET", "/calibration")["saved"],
        rehearsal.ask("POST", "/proposals"),
    )
    rehearsal.ask("POST", DRAFT)
    assert "change of calibration" in rehearsal.refusal(
        "POST", f"/proposals/{proposal['id']}/approve"
    )
    for path in "/proposals", "/proposals/park", DRAFT:
        assert "in progress" in rehearsal.refusal("POST", path)
    assert rehearsal.ask("DELETE", DRAFT)["saved"] == saved
    assert rehearsal.ask("POST", "/proposals")["approvable"]


def test_poor_data_is_refused_with_its_reason_and_nothing_recorded_is_lost(rehearsal, hardware):
    hands = hardware.hands
    rehearsal.ask("POST", DRAFT)
    rehearsal.refusal("PUT", f"{DRAFT}/payload", PAYLOAD | {"mass_kg": 1300}, 422)
    rehearsal.ask("PUT", f"{DRAFT}/payload", PAYLOAD)
    teach(rehearsal, hands, Spot)

    for spot, pose, reason in [
        (Spot.PARK, shifted(PARK, (0, 0, -0.35)), "Teach it higher"),
        (Spot.DROP_OFF, tool_pose((0.1, 0.1, 0.001), 0, 0.6), "in the workspace"),
        (Spot.TABLE_2, tool_pose((0.4, 0, 0.02), 0.5, 0.8), "off the plane"),
    ]:
        hands.lead(pose)
        rehearsal.ask("POST", f"{DRAFT}/poses/{spot}")
        assert reason in rehearsal.refusal("POST", f"{DRAFT}/save")
        assert len(teach(rehearsal, hands, [spot])["taught"]) == len(Spot)

    hands.guide(Spot.PARK)
    stages = rehearsal.ask("POST", f"{DRAFT}/picture")["draft"]["stages"]
    assert "0 of the board's" in stages["camera"]["reason"]
    hands.lay_board()
    rehearsal.ask("POST", f"{DRAFT}/picture")
    rehearsal.ask("PUT", f"{DRAFT}/apron", {"apron_m": 0.05})
    assert "unseen space" in rehearsal.refusal("POST", f"{DRAFT}/save")
    rehearsal.refusal("PUT", f"{DRAFT}/apron", {"apron_m": 0.5}, 422)
    rehearsal.ask("PUT", f"{DRAFT}/apron", {"apron_m": 0.3})
    # The board may have been moved for a new touch, so the picture no longer counts.
    assert teach(rehearsal, hands, [Spot.BOARD_A])["stages"]["camera"]["state"] == "open"


def test_the_guard_keeps_a_touch_test_off_objects_at_both_looks(rehearsal, hardware):
    corner = {"right": 0.02, "down": 0.02}
    assert "outside the workspace" in rehearsal.refusal(
        "POST", "/proposals/touch-test", corner, 422
    )
    proposal = rehearsal.ask("POST", "/proposals/touch-test", MIDDLE)
    hardware.hands.lay_scene("low", 0)
    assert "an obstacle" in rehearsal.refusal("POST", f"/proposals/{proposal['id']}/approve")
    assert "an obstacle" in rehearsal.refusal("POST", "/proposals/touch-test", MIDDLE)


def test_going_to_park_needs_a_way_that_is_seen_or_taught(rehearsal, hardware):
    emulator = hardware.hands.emulator
    for place_m, reason in ((0.2, 0.2, 0.05), "out of the picture"), ((-0.2, 0.8, 0.3), "nearer"):
        hardware.hands.lead(tool_pose(place_m, 0.5, 0.6))
        assert reason in rehearsal.refusal("POST", "/proposals/park")
    hardware.hands.guide(Spot.DROP_OFF)
    run = rehearsal.run("park")
    assert (run.kind, run.state) == ("park", "done")
    assert coincide(emulator.truth().tool_to_workspace, PARK)
