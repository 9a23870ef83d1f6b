"""Camera sources for tests. They live in a module because the camera's process imports them."""

import ctypes
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from wallgrasp.drivers.realsense.sources import Usb
from wallgrasp.emulator.software_camera import SoftwareCamera
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.camera import CameraSpec

OVERHEAD = [[1, 0, 0, 0.2], [0, -1, 0, 0.2], [0, 0, -1, 0.7], [0, 0, 0, 1]]
RED = (200, 30, 10)


def box_frame(top=670, scale_m=0.001, distortion=None):
    """A table 700 units away, with a box on columns 300 to 339."""
    depth = np.full((480, 640), 700, np.uint16)
    depth[200:280, 300:340] = top
    lens = {"fx": 600, "fy": 600, "cx": 319.5, "cy": 239.5, "width": 640, "height": 480}
    camera = CameraSpec(
        intrinsics=lens | {"distortion": distortion},
        depth_scale_m=scale_m,
        camera_to_workspace=OVERHEAD,
    )
    return Frame(depth, camera, np.full((480, 640, 3), RED, np.uint8))


def recorded(path, frames, layout="rgb8"):
    """In a process of its own: the file is whole only once the library lets go of it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        process.submit(_record, path, frames, layout).result()
    return path


def _record(path, frames, layout):
    import pyrealsense2 as rs

    camera, config = SoftwareCamera(frames[0], layout=layout), rs.config()
    config.enable_record_to_file(str(path))
    pipeline = camera.start(config)
    for frame in frames:
        camera.show(frame)
        pipeline.wait_for_frames()
    pipeline.stop()


@dataclass
class Scripted:
    frames: list
    color_offset_m: float = 0.0
    stuck_on_number: int | None = None
    trouble: str | None = None
    live = True

    def start(self):
        self._camera = SoftwareCamera(self.frames[0], self.color_offset_m)
        self._frames, self._pipeline = cycle(self.frames), self._camera.start()
        return self._pipeline

    def flush(self):
        if self.trouble == "crash":
            ctypes.string_at(0)
        if self.trouble == "hang":
            ctypes.PyDLL(None).sleep(600)  # With the GIL held, as the library does.

    def next(self):
        if self.trouble != "silence":
            self._camera.show(next(self._frames), self.stuck_on_number)
        return self._pipeline.wait_for_frames(200 if self.trouble else 60_000)

    def attached(self):
        return True


@dataclass
class Replayed(Usb):
    """The real USB source, in a context whose only device, if any, is a recording."""

    path: Path | None = None

    def context(self):
        import pyrealsense2 as rs

        context = rs.context({"device-mask": int(rs.product_line.sw_only)})
        self._loaded = context.load_device(str(self.path)) if self.path else None
        return context
