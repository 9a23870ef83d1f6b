"""The camera driver's Source in an emulated cell."""

from contextlib import suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any

from wallgrasp.devices.faults import CameraError, DeviceError
from wallgrasp.drivers.realsense.process import LOST
from wallgrasp.drivers.realsense.sources import FRAME_S
from wallgrasp.emulator.remote import Emulator
from wallgrasp.emulator.software_camera import SoftwareCamera
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.camera import Intrinsics


@dataclass
class Feed:
    """Renders only when a picture is wanted.

    A picture's frames all share one draw of the noise. Most of a real camera's noise stays put
    from frame to frame, so fresh draws would let the driver's median flatter it.
    """

    emulator: Emulator
    live = True

    def start(self) -> Any:
        self._lens: Intrinsics | None = None
        self.flush()
        self._until_unplugged = Thread(target=self._await_unplugging, daemon=True)
        self._until_unplugged.start()
        return self._pipeline

    def flush(self) -> None:
        if (frame := self.emulator.expose()) is None:
            raise CameraError(LOST)
        self._frame: Frame = frame
        if frame.camera.intrinsics != self._lens:  # A new scene may bring a new camera.
            self._lens, self._camera = frame.camera.intrinsics, SoftwareCamera(frame)
            self._pipeline = self._camera.start()

    def next(self) -> Any:
        self._camera.show(self._frame)
        return self._pipeline.wait_for_frames(round(1000 * FRAME_S))

    def attached(self) -> bool:
        return self._until_unplugged.is_alive()

    def _await_unplugging(self) -> None:
        with suppress(DeviceError):
            self.emulator.await_unplugging()
