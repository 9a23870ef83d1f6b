"""The camera's process: it keeps the stream open, and takes a picture whenever it is asked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wallgrasp.devices.faults import CameraError
from wallgrasp.drivers.child import START_S, Parent, exit_after
from wallgrasp.drivers.realsense.sources import Source
from wallgrasp.geometry.arrays import Rgb, Transform
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.camera import CameraSpec, Intrinsics

type Depth = NDArray[np.uint16]

FRAMES = 3
MOST_SKIPPED = 10
MOST_SKEW_MS = 50.0
"""Between a depth frame and its colour. A recording that loops pairs its two ends."""
WATCH_S = 0.02

LOST = "The camera was lost. Check its cable and plug it in again, then reset."
STALE = "The camera repeats an old frame. Unplug it, plug it in again, and look again."


@dataclass(frozen=True)
class CameraIdentity:
    serial: str
    name: str
    usb: str | None
    """The link's version, such as "3.2". A 2.x link drops frames."""


@dataclass(frozen=True, eq=False)
class Picture:
    """All of a Frame but the camera's pose. Depth is aligned to colour."""

    depth: Depth
    depth_scale_m: float
    intrinsics: Intrinsics
    color: Rgb | None

    def frame(self, camera_to_workspace: Transform) -> Frame:
        camera = CameraSpec(
            intrinsics=self.intrinsics,
            depth_scale_m=round(self.depth_scale_m, 9),  # The library's is single precision.
            camera_to_workspace=camera_to_workspace.round(7).tolist(),
        )
        return Frame(self.depth, camera, self.color)


def main(source: Source, parent: Parent) -> None:
    try:
        import pyrealsense2 as rs
    except ImportError as error:
        raise CameraError(f"pyrealsense2 does not load ({error}). Install libusb-1.0-0.") from error
    try:
        with exit_after(START_S):
            device = source.start().get_active_profile().get_device()
    except RuntimeError as error:
        raise CameraError(
            f"The camera does not start ({error}). Close other programs that use it, and plug it "
            "into a USB 3 port."
        ) from error
    keys = rs.camera_info.serial_number, rs.camera_info.name, rs.camera_info.usb_type_descriptor
    serial, name, usb = (device.get_info(key) if device.supports(key) else None for key in keys)
    parent.send(CameraIdentity(serial or "unknown", name or "RealSense", usb))

    align = rs.align(rs.stream.color)
    while source.attached():
        if parent.receive(WATCH_S):
            try:
                parent.send(_take(source, align))
            except RuntimeError as error:
                raise CameraError(LOST) from error
    raise CameraError(LOST)


def _take(source: Source, align: Any) -> Picture:
    """The median of fresh frames. The library's own filters invent table and keep ghosts."""
    source.flush()
    depths, numbers = [], set()
    for _ in range(FRAMES + MOST_SKIPPED):
        frames = source.next()
        depth, color = frames.get_depth_frame(), frames.get_color_frame()
        if not depth or (source.live and (not color or depth.frame_number in numbers)):
            continue
        if color and abs(depth.timestamp - color.timestamp) > MOST_SKEW_MS:
            continue
        numbers.add(depth.frame_number)
        if color:
            depth = align.process(frames).get_depth_frame()
        depths.append(np.array(depth.get_data()))  # A view would pin one of the library's buffers.
        if len(depths) == FRAMES:
            rgb = _rgb(color) if color else None
            return Picture(_median(*depths), depth.get_units(), _lens(depth), rgb)
    raise CameraError(STALE)


def _median(a: Depth, b: Depth, c: Depth) -> Depth:
    """Missing is zero, the least: so a pixel is missing only if two of the frames miss it."""
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def _lens(depth: Any) -> Intrinsics:
    """Aligned depth has the colour camera's."""
    lens = depth.profile.as_video_stream_profile().get_intrinsics()
    if any(lens.coeffs) and "brown_conrady" not in lens.model.name:
        raise CameraError(f"The lens model {lens.model.name} is not supported. Use a D400 camera.")
    return Intrinsics(
        fx=lens.fx,
        fy=lens.fy,
        cx=lens.ppx,
        cy=lens.ppy,
        width=lens.width,
        height=lens.height,
        distortion=tuple(lens.coeffs) if any(lens.coeffs) else None,
    )


def _rgb(color: Any) -> Rgb:
    """A recording keeps the format that it was made in."""
    layout = color.profile.format().name
    if layout not in ("rgb8", "bgr8", "rgba8", "bgra8"):
        raise CameraError(f"The colour stream is {layout}. Record it as rgb8 or bgr8.")
    channels = [0, 1, 2] if layout.startswith("rgb") else [2, 1, 0]
    return np.ascontiguousarray(np.asarray(color.get_data())[..., channels])
