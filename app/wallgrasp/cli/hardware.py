"""What runs on the vendors' libraries: the real devices, and the emulated ones."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

import numpy as np

from wallgrasp.cell.clock import Clock
from wallgrasp.cell.commissioning.hardware import Hardware
from wallgrasp.cell.commissioning.store import load_calibration
from wallgrasp.cell.rig import Rig
from wallgrasp.cli.storage import calibration_path
from wallgrasp.drivers.realsense.camera import RealSenseCamera
from wallgrasp.drivers.realsense.sources import Recording, Usb
from wallgrasp.drivers.ur.process import Controller
from wallgrasp.drivers.ur.robot import UrRobot
from wallgrasp.drivers.ur.robotiq import Squeeze
from wallgrasp.emulator.cell import EmulatedCell, open_emulated_cell
from wallgrasp.emulator.rehearsal import Rehearsal
from wallgrasp.geometry.arm import Arm, nominal_tool_to_flange
from wallgrasp.geometry.site import Site
from wallgrasp.settings import CameraSettings, Settings
from wallgrasp.sim.cell import simulated_site
from wallgrasp.wire.calibration import Calibration

WIDEST_APRON_M = 0.3
"""As far as the height map reaches."""


def open_hardware(settings: Settings) -> AbstractContextManager[Hardware]:
    """For `ur` and `emulated`."""
    return _open_emulated(settings) if settings.robot == "emulated" else _open_real(settings)


def first_calibration(settings: Settings, hardware: Hardware) -> Calibration | None:
    return hardware.exact or load_calibration(calibration_path(settings.data_dir))


@contextmanager
def _open_real(settings: Settings) -> Iterator[Hardware]:
    """Connects to nothing yet, so that the server starts whatever is switched off."""
    host, model = settings.arm.host, settings.arm.model
    assert host, "the settings require it"
    assert model, "the settings require it"
    site = settings.site.applied_to(Site(settings.tool, settings.pace, WIDEST_APRON_M))
    arm = Arm(model, nominal_tool_to_flange(site.tool))
    controller = Controller(host, squeeze=_squeeze(settings))
    with (
        closing(_camera(settings.camera)) as camera,
        closing(UrRobot(controller, arm, site, camera.loss)) as robot,
    ):
        yield Hardware(robot, camera, site)


@contextmanager
def _open_emulated(settings: Settings) -> Iterator[Hardware]:
    """It reads neither [arm] nor [camera], so a rehearsal never reaches a real device."""
    site = settings.site.applied_to(simulated_site(settings.tool, settings.pace))
    with open_emulated_cell(site, settings.sim.paced_speed, _squeeze(settings)) as cell:
        yield rehearsed(cell, settings.sim.seed)


def rehearsed(cell: EmulatedCell, seed: int) -> Hardware:
    hands = Rehearsal(cell, seed)
    exact = hands.exact_calibration(Clock().now())
    return Hardware(cell.robot, cell.camera, cell.robot.site, hands, exact)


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
