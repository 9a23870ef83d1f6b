"""Makes a Rig of hardware and a calibration, locked unless the calibration is this cell's own."""

from dataclasses import dataclass, fields, replace

import numpy as np

from wallgrasp.cell.commissioning import placing
from wallgrasp.cell.commissioning.hardware import Hardware
from wallgrasp.cell.errors import CameraMovedError, LockedError
from wallgrasp.cell.rig import Rig
from wallgrasp.drivers.realsense.camera import RealSenseCamera
from wallgrasp.geometry.arrays import Rgb
from wallgrasp.perception.calibration.steadiness import disturbance
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.calibration import Calibration, Payload, Spot

UNCALIBRATED = (
    "A real arm grasps only with a calibration and a passed touch test, and this cell has neither. "
    "Calibrate it first."
)
UNTESTED = "The calibration has not passed a touch test. Run one on the calibration page."
IN_PROGRESS = "A calibration is in progress. Save it or discard it on the calibration page."


@dataclass(frozen=True)
class WatchedCamera:
    """The Camera protocol. It gives no frame whose pose is in doubt."""

    camera: RealSenseCamera
    calibration: Calibration

    def capture(self) -> Frame:
        known = self.calibration.camera
        frame = self.camera.picture().frame(np.array(known.camera_to_workspace))
        serial, expected = self.camera.identity().serial, self.calibration.binding.camera_serial
        if serial != expected:
            raise LockedError(
                f"This is camera {serial}, and the calibration is for {expected}. Plug that one "
                "in, or calibrate the camera again."
            )
        if frame.camera.intrinsics != known.intrinsics:
            raise LockedError("The camera's intrinsics have changed. Calibrate the camera again.")
        if reason := disturbance(frame, self.calibration.landmarks):
            raise CameraMovedError(reason)
        return frame

    def glance(self) -> Rgb:
        return self.camera.glance()


def misfit(hardware: Hardware, calibration: Calibration) -> str | None:
    """Why the settings rule a calibration out. The serial numbers are checked at each use."""
    binding, tool = calibration.binding, hardware.site.tool
    if binding.rehearsal and not hardware.hands:
        return "The calibration comes from a rehearsal, which never unlocks a real arm. Calibrate."
    if binding.arm_model != hardware.robot.arm.model:
        return f"The calibration is for a {binding.arm_model}, not this arm. Calibrate again."
    for entry in fields(tool):
        if getattr(tool, entry.name) != getattr(binding.tool, entry.name):
            return (
                f"tool.{entry.name.replace('_rad', '_deg')} has changed since the calibration. "
                "Change it back, or calibrate again."
            )
    return None


def calibrated_rig(hardware: Hardware, calibration: Calibration | None) -> Rig:
    """Also tells the robot's driver."""
    if calibration is None:
        return uncalibrated_rig(hardware, UNCALIBRATED)
    arm = placing.placed_arm(
        hardware.robot.arm.model,
        np.array(calibration.tool_to_flange),
        np.array(calibration.workspace_to_base),
        calibration.poses[Spot.PARK],
        calibration.payload,
    )
    site = replace(
        hardware.site,
        apron_m=min(calibration.apron_m, hardware.site.apron_m),
        stations=placing.taught_stations(calibration.poses, arm, hardware.site.tool),
    )
    # Even for a calibration that is ruled out: the controller may still have its TCP active.
    hardware.robot.refit(arm, site, calibration.binding.arm_serial)
    if reason := misfit(hardware, calibration):
        return uncalibrated_rig(hardware, reason)
    tested = calibration.touch_test is not None or calibration is hardware.exact
    return replace(
        _bare_rig(hardware),
        site=site,
        camera=WatchedCamera(hardware.camera, calibration),
        arm=arm,
        locked=None if tested else UNTESTED,
    )


def uncalibrated_rig(hardware: Hardware, reason: str, payload: Payload | None = None) -> Rig:
    """With no park and no camera pose, nothing can be planned but to activate the gripper."""
    rig, arm = _bare_rig(hardware), replace(hardware.robot.arm, park_joints_rad=None)
    if payload:
        arm = replace(arm, payload_kg=payload.mass_kg, payload_centre_m=payload.centre_m)
    hardware.robot.refit(arm, rig.site, None)
    hardware.camera.camera_to_workspace = None
    return replace(rig, locked=reason)


def _bare_rig(hardware: Hardware) -> Rig:
    robot, camera = hardware.robot, hardware.camera
    site = replace(hardware.site, apron_m=0.0, stations=None)

    def check_arm() -> None:
        """Until it has a park, the arm is guided by hand, and local mode is no trouble."""
        if robot.site.stations:
            robot.check()
        else:
            robot.recognise()

    probes = check_arm, camera.identity
    return Rig(hardware.name, site, camera, robot, hardware.hands, probes=probes)
