"""Where a pipeline's frames come from: a camera on USB, or a recording."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from wallgrasp.devices.faults import CameraError

SIZE, RATE_HZ = (640, 480), 30
WARM_UP_FRAMES = 30
"""The first frames are dark or tinted."""
LATENCY_S = 0.1
"""From a D400's exposure until the frame reaches the program."""
SILENCE_S = 1.0
FRAME_S = 2.0


class Source(Protocol):
    """It is pickled to the camera's process, and all these are called there."""

    @property
    def live(self) -> bool:
        """False if the same frames may rightly come again."""

    def start(self) -> Any:
        """A running `rs.pipeline`."""

    def flush(self) -> None:
        """Make sure that no frame exposed before this call is still to come."""

    def next(self) -> Any:
        """An `rs.composite_frame`. Raises `RuntimeError` if none comes."""

    def attached(self) -> bool:
        """Asked many times a second between captures."""


@dataclass
class Usb:
    serial: str | None = None
    """Needed only if several cameras are plugged in."""
    live = True

    def context(self) -> Any:
        import pyrealsense2 as rs

        return rs.context()

    def start(self) -> Any:
        import pyrealsense2 as rs

        self._context, self._removed = self.context(), False
        # Starting a pipeline without its camera would block for 15 s.
        found = {d.get_info(rs.camera_info.serial_number): d for d in self._context.query_devices()}
        serial = self._choose(sorted(found))

        def note_removal(change: Any) -> None:
            self._removed |= change.was_removed(found[serial])

        self._context.set_devices_changed_callback(note_removal)
        config = rs.config()
        config.enable_device(serial)
        config.enable_stream(rs.stream.depth, *SIZE, rs.format.z16, RATE_HZ)
        config.enable_stream(rs.stream.color, *SIZE, rs.format.rgb8, RATE_HZ)
        self._pipeline = rs.pipeline(self._context)
        self._pipeline.start(config)
        for _ in range(WARM_UP_FRAMES):
            self.next()
        return self._pipeline

    def flush(self) -> None:
        time.sleep(LATENCY_S)
        self._pipeline.poll_for_frames()  # A pipeline keeps only its newest frames.

    def next(self) -> Any:
        frames = self._pipeline.wait_for_frames(round(1000 * FRAME_S))
        self._heard_s = time.monotonic()
        return frames

    def attached(self) -> bool:
        if self._pipeline.poll_for_frames():
            self._heard_s = time.monotonic()
        return not self._removed and time.monotonic() < self._heard_s + SILENCE_S

    def _choose(self, serials: list[str]) -> str:
        if not serials:
            raise CameraError(
                "No RealSense camera is plugged in. Check its cable, and use a USB 3 port."
            )
        if self.serial in serials or (self.serial is None and len(serials) == 1):
            return self.serial or serials[0]
        raise CameraError(f"Set camera.serial to one of those plugged in: {', '.join(serials)}.")


@dataclass
class Recording:
    """A .bag or .db3 file, played in a loop."""

    path: Path
    live = False

    def start(self) -> Any:
        import pyrealsense2 as rs

        config, self._pipeline = rs.config(), rs.pipeline()
        try:
            config.enable_device_from_file(str(self.path), True)
            self._pipeline.start(config)
        except RuntimeError as error:
            raise CameraError(
                f"Cannot play {self.path}. Give a RealSense .bag or .db3 recording."
            ) from error
        return self._pipeline

    def flush(self) -> None:
        """All of a recording is old."""

    def next(self) -> Any:
        return self._pipeline.wait_for_frames(round(1000 * FRAME_S))

    def attached(self) -> bool:
        return True
