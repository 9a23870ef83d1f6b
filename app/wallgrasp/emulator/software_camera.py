"""A RealSense made of the library's software device, so that its real pipeline runs."""

from typing import Any

import numpy as np

from wallgrasp.drivers.realsense.sources import RATE_HZ
from wallgrasp.perception.frame import Frame

SERIAL = "emulated"


class SoftwareCamera:
    """Has the lens and depth unit of `like`. Colour is taken `color_offset_m` to depth's right."""

    def __init__(self, like: Frame, color_offset_m: float = 0.0, layout: str = "rgb8") -> None:
        import pyrealsense2 as rs

        self.device, self._scale_m, self._number = (
            rs.software_device(),
            like.camera.depth_scale_m,
            0,
        )
        self.device.register_info(rs.camera_info.name, "Emulated D400")
        self.device.register_info(rs.camera_info.serial_number, SERIAL)
        self.device.register_info(rs.camera_info.usb_type_descriptor, "3.2")
        lens, ours = rs.intrinsics(), like.camera.intrinsics
        lens.width, lens.height, lens.model = ours.width, ours.height, rs.distortion.brown_conrady
        lens.fx, lens.fy, lens.ppx, lens.ppy = ours.fx, ours.fy, ours.cx, ours.cy
        lens.coeffs = list(ours.distortion or (0.0,) * 5)

        self._streams: list[tuple[Any, Any]] = []
        kinds = (
            (rs.stream.depth, rs.format.z16, 2),
            (rs.stream.color, getattr(rs.format, layout), 3),
        )
        for uid, (kind, pixels, pixel_bytes) in enumerate(kinds):
            stream, sensor = rs.video_stream(), self.device.add_sensor(kind.name)
            stream.type, stream.fmt, stream.bpp, stream.uid = kind, pixels, pixel_bytes, uid
            stream.width, stream.height, stream.fps = ours.width, ours.height, RATE_HZ
            stream.intrinsics = lens
            self._streams.append((sensor, sensor.add_video_stream(stream, True)))
        (depth_sensor, depth_profile), (_, color_profile) = self._streams
        depth_sensor.add_read_only_option(rs.option.depth_units, self._scale_m)
        depth_sensor.add_read_only_option(rs.option.stereo_baseline, 50.0)
        offset = rs.extrinsics()
        offset.rotation, offset.translation = np.eye(3).ravel().tolist(), [-color_offset_m, 0, 0]
        depth_profile.register_extrinsics_to(color_profile, offset)

    def start(self, config: Any = None) -> Any:
        import pyrealsense2 as rs

        pipeline = rs.pipeline()
        pipeline.set_device(self.device)  # Added to a context, it would never be listed.
        pipeline.start(config or rs.config())
        return pipeline

    def show(self, frame: Frame, number: int | None = None) -> None:
        """Send one pair of pictures. Their equal timestamps make them one frameset."""
        import pyrealsense2 as rs

        self._number += 1
        for (sensor, profile), pixels in zip(
            self._streams, (frame.depth, frame.color), strict=True
        ):
            assert pixels is not None
            video = rs.software_video_frame()
            video.pixels, video.stride, video.bpp = pixels, pixels.strides[0], pixels.strides[1]
            video.frame_number, video.timestamp = (
                number or self._number,
                self._number * 1e3 / RATE_HZ,
            )
            video.domain, video.depth_units = rs.timestamp_domain.hardware_clock, self._scale_m
            video.profile = profile.as_video_stream_profile()
            sensor.on_video_frame(video)
