"""Rigs that run on the vendors' libraries: real devices, and the emulated ones."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from wallgrasp.cell.rig import Rig
from wallgrasp.drivers.realsense.camera import RealSenseCamera
from wallgrasp.drivers.realsense.sources import Recording, Usb
from wallgrasp.drivers.ur.process import Controller
from wallgrasp.drivers.ur.robot import UrRobot
from wallgrasp.drivers.ur.robotiq import Squeeze
from wallgrasp.emulator.cell import EmulatedCell, open_emulated_cell
from wallgrasp.geometry.arm import Arm, nominal_tool_to_flange
from wallgrasp.geometry.site import Site
from wallgrasp.settings import CameraSettings, Settings

UNCALIBRATED = (
    "A real arm grasps only with a calibration and a passed touch test, and this cell has neither. "
    "Calibrate it first."
)


@contextmanager
def open_ur_rig(settings: Settings, site: Site) -> Iterator[Rig]:
    """Connects to nothing yet, so that the server starts whatever is switched off."""
    host, model = settings.arm.host, settings.arm.model
    assert host, "the settings require it"
    assert model, "the settings require it"
    arm = Arm(model, nominal_tool_to_flange(site.tool))
    controller = Controller(host, squeeze=_squeeze(settings))
    with (
        closing(_camera(settings.camera)) as camera,
        closing(UrRobot(controller, arm, site, camera.loss)) as robot,
    ):
        probes = robot.check, camera.identity
        yield Rig("ur", site, camera, robot, probes=probes, locked=UNCALIBRATED)


@contextmanager
def open_emulated_rig(settings: Settings, site: Site) -> Iterator[Rig]:
    """It reads neither [arm] nor [camera], so a rehearsal never reaches a real device."""
    with open_emulated_cell(site, settings.sim.paced_speed, _squeeze(settings)) as cell:
        yield emulated_rig(cell)


def emulated_rig(cell: EmulatedCell) -> Rig:
    camera, robot = cell.camera, cell.robot
    probes = robot.check, camera.identity
    return Rig("emulated", robot.site, camera, robot, cell, robot.arm, probes)


@contextmanager
def open_camera_rig(settings: Settings, site: Site) -> Iterator[Rig]:
    with closing(_camera(settings.camera)) as camera:
        yield Rig("none", site, camera, probes=(camera.identity,))


def _camera(settings: CameraSettings) -> RealSenseCamera:
    source = Recording(settings.recording) if settings.recording else Usb(settings.serial)
    pose = settings.camera_to_workspace
    return RealSenseCamera(source, np.array(pose) if pose else None)


def _squeeze(settings: Settings) -> Squeeze:
    return Squeeze(settings.gripper.speed, settings.gripper.force)
