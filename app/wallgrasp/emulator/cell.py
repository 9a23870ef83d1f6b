"""The emulated cell that `wallgrasp serve` runs: the real drivers, on the emulator."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from wallgrasp.drivers.child import require_library
from wallgrasp.drivers.realsense.camera import RealSenseCamera
from wallgrasp.drivers.ur.process import Controller
from wallgrasp.drivers.ur.robot import UrRobot
from wallgrasp.drivers.ur.robotiq import Squeeze
from wallgrasp.emulator.feed import Feed
from wallgrasp.emulator.remote import Emulator, start_emulator
from wallgrasp.geometry.arm import Arm, nominal_tool_to_flange
from wallgrasp.geometry.arrays import Rgb
from wallgrasp.geometry.kinematics import Branch
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.site import Site
from wallgrasp.sim.suites import SUITES

WORKSPACE_TO_BASE = tool_pose((0.555, -0.287, 0.0), np.radians(-20), 0.0)
"""The base stands at (-0.62, 0.08) m, in reach of the workspace, the park and the drop-off."""
ELBOW_UP = Branch(shoulder=-1, elbow=-1, wrist=-1)
SILENCE_S = 2.0
"""The emulator shares this computer, and may be kept waiting as no controller is."""


def emulated_arm(site: Site, model: str = "UR10e") -> Arm:
    assert site.stations, "an emulated cell has a park"
    arm = Arm(model, nominal_tool_to_flange(site.tool), WORKSPACE_TO_BASE)
    return replace(arm, park_joints_rad=arm.joints(site.stations.park, ELBOW_UP))


class EmulatedCell:
    """A calibrated robot and camera in a simulated world. Close it when done."""

    def __init__(
        self, emulator: Emulator, arm: Arm, site: Site, squeeze: Squeeze | None = None
    ) -> None:
        self.emulator = emulator
        self.camera = RealSenseCamera(Feed(emulator))
        controller = Controller(emulator.host, SILENCE_S, squeeze or Squeeze())
        self.robot = UrRobot(controller, arm, site, self.camera.loss)
        self._follow_camera()

    @property
    def suites(self) -> Sequence[str]:
        return list(SUITES)

    def lay_scene(self, suite: str, seed: int) -> None:
        self.emulator.lay_scene(suite, seed)
        self._follow_camera()

    def watch(self) -> Rgb:
        return self.emulator.watch()

    def close(self) -> None:
        self.robot.close()
        self.camera.close()

    def _follow_camera(self) -> None:
        """Each scene has a camera of its own."""
        self.camera.camera_to_workspace = self.emulator.truth().calibrated_camera_to_workspace


@contextmanager
def open_emulated_cell(
    site: Site, speed: float | None, squeeze: Squeeze | None = None
) -> Iterator[EmulatedCell]:
    """`speed` is as for `start_emulator`."""
    for module in ("rtde_control", "pyrealsense2"):
        require_library(module)
    arm = emulated_arm(site)
    with (
        start_emulator(arm, site, speed) as emulator,
        closing(EmulatedCell(emulator, arm, site, squeeze)) as cell,
    ):
        yield cell
