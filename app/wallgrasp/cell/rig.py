"""The devices that a cell is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from wallgrasp.cell.errors import LockedError, NotFittedError, NotParkedError
from wallgrasp.devices.faults import RobotError
from wallgrasp.devices.performance import require_start
from wallgrasp.devices.protocols import Camera, Robot, SimControl
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.site import Site


@dataclass(frozen=True, eq=False)
class Rig:
    name: str
    """Shown on the page and stored with each run, so that a rehearsal is never taken for real."""
    site: Site
    camera: Camera | None = None
    robot: Robot | None = None
    sim: SimControl | None = None
    arm: Arm | None = None
    """A calibrated arm, whose reach and clearance every grasp is checked against."""
    probes: tuple[Callable[[], object], ...] = ()
    """Each raises `DeviceError` while its device is absent or unfit. None disturbs a Motion."""
    locked: str | None = None
    """Why this robot may not grasp yet."""

    def require_camera(self) -> Camera:
        if self.camera is None:
            raise NotFittedError("This server has no camera. Send depth and camera to /predict.")
        return self.camera

    def require_robot(self) -> Robot:
        if self.robot is None:
            raise NotFittedError("This server has no robot: it only answers /predict.")
        return self.robot

    def require_unlocked(self) -> None:
        self.require_robot()
        if self.locked:
            raise LockedError(self.locked)

    def require_parked(self) -> None:
        """Anywhere else the arm hides the scene, and no grasp starts from there."""
        if stations := self.site.stations:
            state = self.require_robot().state()
            try:
                require_start(Motion(()), state, stations.park, self.site.tool)
            except RobotError as error:
                raise NotParkedError(str(error)) from None

    def require_sim(self) -> SimControl:
        if self.sim is None:
            raise NotFittedError(
                "This cell is not simulated. Start it with --robot sim or emulated."
            )
        return self.sim
