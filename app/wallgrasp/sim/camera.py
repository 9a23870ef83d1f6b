"""The Camera protocol on a simulated World."""

from threading import Lock

import numpy as np

from wallgrasp.geometry.arrays import Rgb
from wallgrasp.perception.frame import Frame
from wallgrasp.sim.noise import noisy_color, noisy_depth_mm
from wallgrasp.sim.optics import Optics, pinhole
from wallgrasp.sim.prints import Print, with_prints
from wallgrasp.sim.world import World
from wallgrasp.wire.camera import CameraSpec

FULL_SIZE = (640, 480)
GLANCE_SIZE = (512, 384)


class SimCamera:
    """The layout's camera, with fresh noise in each frame."""

    def __init__(self, world: World, size: tuple[int, int] = FULL_SIZE) -> None:
        self._size, self._lock = size, Lock()
        self.prints: tuple[Print, ...] = ()
        self.point_at(world)

    def point_at(self, world: World) -> None:
        layout = world.layout
        with self._lock:
            self._world, self._optics = world, Optics(world)
            self._rng = np.random.default_rng([layout.seed, 1])
            self._spec = CameraSpec(
                intrinsics=pinhole(*self._size, layout.view_width_rad),
                depth_scale_m=0.001,
                camera_to_workspace=(layout.calibration_error @ layout.camera_to_workspace)
                .round(7)
                .tolist(),
            )

    def capture(self) -> Frame:
        with self._lock:
            layout, lens = self._world.layout, self._spec.intrinsics
            sight = self._optics.look(lens, layout.camera_to_workspace)
            raised = sight.geoms != self._world.model.geom("table_top").id
            depth = noisy_depth_mm(sight.depth_m, raised, lens.fx, layout.noise, self._rng)
            # Prints come after the colour's slip, since it is colour that defines a camera's pose.
            color, pose = noisy_color(sight.color, self._rng), layout.camera_to_workspace
            color = with_prints(color, ~raised, self.prints, lens, pose, self._rng)
            return Frame(depth, self._spec, color)

    def glance(self) -> Rgb:
        """It draws no noise, so that watching a scene does not change what is proposed in it."""
        with self._lock:
            layout = self._world.layout
            lens = pinhole(*GLANCE_SIZE, layout.view_width_rad)
            return self._optics.look(lens, layout.camera_to_workspace).color
