"""The devices that are calibrated."""

from dataclasses import dataclass
from typing import Protocol

from wallgrasp.devices.protocols import SimControl
from wallgrasp.drivers.realsense.camera import RealSenseCamera
from wallgrasp.drivers.ur.robot import UrRobot
from wallgrasp.geometry.arrays import Vector
from wallgrasp.geometry.site import Site
from wallgrasp.wire.calibration import Binding, Calibration, Spot


class Hands(SimControl, Protocol):
    """Stands in for the person at an emulated cell."""

    def begin(self) -> None:
        """Clear the table, and mount the camera somewhere new."""

    def undo(self) -> None:
        """Put the camera back where it was before `begin`, and the tool at park."""

    def guide(self, spot: Spot) -> None:
        """Lead the tool there, as a hand would."""

    def lay_board(self) -> None:
        """Tape it down in the workspace."""

    def bump_camera(self) -> None:
        """Slide it by a centimetre."""

    def miss_m(self, pixel: Vector) -> float:
        """How far the fingertip is from being over what the camera shows in this pixel."""


@dataclass(frozen=True, eq=False)
class Hardware:
    robot: UrRobot
    camera: RealSenseCamera
    site: Site
    """As the settings have it. Its apron is the widest that a calibration may confirm."""
    hands: Hands | None = None
    """Only in a rehearsal."""
    exact: Calibration | None = None
    """What a rehearsal starts with. Being the truth, it needs no touch test."""

    @property
    def name(self) -> str:
        return "emulated" if self.hands else "ur"

    def binding(self) -> Binding:
        """Asks the devices who they are. Raises `DeviceError`."""
        return Binding(
            rehearsal=self.hands is not None,
            arm_model=self.robot.arm.model,
            arm_serial=self.robot.recognise().serial,
            camera_serial=self.camera.identity().serial,
            tool=self.site.tool,
        )
