"""Checks each link of a cell in turn, without moving anything."""

import socket
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from wallgrasp.cell.commissioning import outfit, placing
from wallgrasp.cell.commissioning.hardware import Hardware
from wallgrasp.cell.errors import ConflictError, StorageError
from wallgrasp.cell.rig import Rig
from wallgrasp.devices.faults import CameraError, DeviceError, RobotError
from wallgrasp.drivers.ur import causes, dashboard, robotiq
from wallgrasp.perception.calibration.errors import PoorDataError
from wallgrasp.wire.calibration import Calibration

PORTS = {
    dashboard.PORT: "Dashboard Server",
    30003: "Real-Time Client Interface",
    30004: "RTDE",
    robotiq.PORT: "Robotiq URCap",
}


@dataclass(frozen=True)
class Finding:
    link: str
    state: Literal["ok", "failed", "skipped"]
    detail: str
    """What was found; or the cause and its mend; or what must be mended first."""


def examine(hardware: Hardware, load: Callable[[], Calibration | None]) -> Iterator[Finding]:
    """A link is skipped if one that it rests on has not passed, so each fault is named once."""
    exam = _Exam(hardware, load)
    passed: set[str] = set()
    for link, check, needs in (
        ("USB", exam.usb, ()),
        ("Ports", exam.ports, ()),
        ("Controller", exam.controller, ("Ports",)),
        ("Remote mode", exam.remote_mode, ("Controller",)),
        ("Gripper", exam.gripper, ("Ports",)),
        ("Calibration", exam.calibration, ()),
        ("Arm's pose", exam.pose, ("Controller",)),
        ("Camera's pose", exam.camera_pose, ("USB", "Calibration")),
        ("Reach", exam.reach, ("Calibration",)),
        ("Touch test", exam.touch_test, ("Calibration",)),
    ):
        if missing := [need for need in needs if need not in passed]:
            yield Finding(link, "skipped", f"Waits for: {', '.join(missing)}.")
            continue
        try:
            detail = check()
        except (DeviceError, ConflictError, StorageError, PoorDataError) as error:
            yield Finding(link, "failed", str(error))
        else:
            passed.add(link)
            yield Finding(link, "ok", detail)


class _Exam:
    """Each check says what it found, or raises with the mend."""

    def __init__(self, hardware: Hardware, load: Callable[[], Calibration | None]) -> None:
        self._hardware, self._load = hardware, load
        self._host, self._timeout_s = (
            hardware.robot.controller.host,
            hardware.robot.controller.answer_s,
        )
        self._rig: Rig
        self._saved: Calibration

    def usb(self) -> str:
        camera = self._hardware.camera.identity()
        if (camera.usb or "").startswith("2"):
            raise CameraError(
                f"The camera is on USB {camera.usb}, which drops frames. Use a USB 3 port and a "
                "short cable, and push the plug in quickly."
            )
        lens = self._hardware.camera.picture().intrinsics
        return f"{camera.name} {camera.serial}, USB {camera.usb}, {lens.width} × {lens.height}"

    def ports(self) -> str:
        closed = [f"{port} ({name})" for port, name in PORTS.items() if not self._listens(port)]
        if len(closed) == len(PORTS):
            raise RobotError(
                f"Nothing answers at {self._host}. Check the cable, arm.host, that the controller "
                "is on, and that its services are enabled under Settings, Security."
            )
        if closed:
            raise RobotError(
                f"{self._host} does not answer on {', '.join(closed)}. Enable its services under "
                "Settings, Security, and install the Robotiq URCap."
            )
        return f"{self._host} answers on {', '.join(map(str, PORTS))}"

    def controller(self) -> str:
        arm = self._hardware.robot.recognise()
        return f"{arm.model} {arm.serial}, PolyScope {arm.version[0]}.{arm.version[1]}"

    def remote_mode(self) -> str:
        if not self._hardware.robot.identity().remote:
            raise RobotError(causes.LOCAL_MODE)
        return "The arm takes commands from this computer"

    def gripper(self) -> str:
        squeeze = self._hardware.robot.controller.squeeze
        try:
            with closing(robotiq.Robotiq(self._host, self._timeout_s, squeeze)) as gripper:
                fingers = gripper.fingers
        except OSError as error:
            raise RobotError(causes.gripper_unreachable(error)) from error
        if not fingers.ready:
            raise RobotError(
                f"The gripper is not active (fault {fingers.fault}). Press Activate gripper on the "
                "calibration page; if that fails, check its cable."
            )
        return f"Active, {fingers.open_share:.0%} open"

    def calibration(self) -> str:
        saved = self._load()
        self._rig = outfit.calibrated_rig(self._hardware, saved)
        if saved is None or self._rig.arm is None:
            raise ConflictError(self._rig.locked)
        self._saved = saved
        return f"Saved {saved.saved_at:%Y-%m-%d %H:%M} UTC, apron {self._rig.site.apron_m:g} m"

    def pose(self) -> str:
        self._hardware.robot.require_calibrated_arm()
        self._hardware.robot.posture()
        return "RTDE gives a pose that fits the arm's joints"

    def camera_pose(self) -> str:
        self._rig.require_camera().capture()
        return "The markers and the table are where they were"

    def reach(self) -> str:
        assert self._rig.arm
        share = placing.reach_share(self._rig.arm, self._rig.site)
        return f"{share:.0%} of grasps spread over the workspace, with park and the drop-off"

    def touch_test(self) -> str:
        if self._rig.locked:
            raise ConflictError(self._rig.locked)
        test = self._saved.touch_test
        return f"Passed by {test.passed_by} on {test.passed_at:%Y-%m-%d}" if test else "Not needed"

    def _listens(self, port: int) -> bool:
        try:
            socket.create_connection((self._host, port), self._timeout_s).close()
        except OSError:
            return False
        return True
