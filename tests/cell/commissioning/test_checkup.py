import pytest

from tests.emulated import needs_hardware_libraries
from wallgrasp.cell.commissioning.checkup import examine
from wallgrasp.emulator.faults import Fault

pytestmark = needs_hardware_libraries


def troubles(hardware, calibration):
    findings = examine(hardware, lambda: calibration)
    return {finding.link: finding for finding in findings if finding.state != "ok"}


@pytest.mark.parametrize(
    ("fault", "link", "mend", "skipped"),
    [
        (Fault.LOCAL_MODE, "Remote mode", "Switch it to remote control", []),
        (Fault.GRIPPER_INACTIVE, "Gripper", "Press Activate gripper", []),
        (Fault.CAMERA_LOST, "USB", "Check its cable", ["Camera's pose"]),
    ],
)
def test_a_fault_is_named_once_with_its_mend(hardware, fault, link, mend, skipped):
    hardware.hands.emulator.inject(fault)
    found = troubles(hardware, hardware.exact)
    assert list(found) == [link, *skipped]
    assert mend in found[link].detail


def test_a_bumped_camera_and_a_missing_touch_test_are_named(hardware):
    hardware.hands.bump_camera()
    found = troubles(hardware, hardware.exact.model_copy())
    assert list(found) == ["Camera's pose", "Touch test"]
    assert "Calibrate the camera again" in found["Camera's pose"].detail


def test_a_workspace_out_of_reach_is_named(hardware):
    far = hardware.exact.model_dump(mode="json")
    far["workspace_to_base"][0][3] += 0.6
    found = troubles(hardware, hardware.exact.model_validate(far))
    assert "out of reach" in found["Reach"].detail
