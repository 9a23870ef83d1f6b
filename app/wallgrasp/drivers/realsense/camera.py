"""The Camera protocol on a RealSense."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Lock
from typing import cast

from wallgrasp.devices.faults import CameraError
from wallgrasp.drivers.child import START_S, Child, require_library, start_child
from wallgrasp.drivers.realsense import process
from wallgrasp.drivers.realsense.process import CameraIdentity, Picture
from wallgrasp.drivers.realsense.sources import Source
from wallgrasp.geometry.arrays import Rgb, Transform
from wallgrasp.perception.drawing import photograph
from wallgrasp.perception.frame import Frame

PICTURE_S = 10.0
DRIVER_LOST = "The camera's driver crashed or hung, and was ended. Check its cable, then reset."


class RealSenseCamera:
    """Starts when first used, and again after any failure. Close it when done.

    Any thread may call it. `camera_to_workspace` may be replaced at any time.
    """

    def __init__(self, source: Source, camera_to_workspace: Transform | None = None) -> None:
        require_library("pyrealsense2")
        self._source, self.camera_to_workspace = source, camera_to_workspace
        self.child: Child | None = None
        self._identity: CameraIdentity | None = None
        self._failure: str | None = None
        self._talking, self._closed = Lock(), False

    def identity(self) -> CameraIdentity:
        with self._started():
            return cast(CameraIdentity, self._identity)

    def picture(self) -> Picture:
        """Exposed after this call began. It needs no calibration."""
        with self._started() as child:
            child.send(True)
            return cast(Picture, child.expect(PICTURE_S))

    def capture(self) -> Frame:
        if (pose := self.camera_to_workspace) is None:
            raise CameraError("The camera's pose is not known. Calibrate the cell first.")
        return self.picture().frame(pose)

    def glance(self) -> Rgb:
        picture = self.picture()
        return photograph(picture.depth, picture.color)

    def loss(self) -> str | None:
        """What has gone wrong with the camera since this was last asked. Never waits."""
        if self._talking.acquire(blocking=False):
            try:
                self._reap()
            finally:
                self._talking.release()
        failure, self._failure = self._failure, None
        return failure

    def close(self) -> None:
        self._closed = True
        if child := self.child:
            child.process.kill()  # Whoever is waiting for it gives up the lock at once.
        with self._talking:
            if self.child:
                self.child.kill()
            self.child = None

    @contextmanager
    def _started(self) -> Iterator[Child]:
        with self._talking:
            if self._closed:
                raise CameraError("The camera has been closed.")
            self._reap()
            with self._noting_failure():
                if self.child is None:
                    main = partial(process.main, self._source)
                    self.child = start_child(main, CameraError(DRIVER_LOST))
                    self._identity = cast(CameraIdentity, self.child.expect(2 * START_S))
                yield self.child

    def _reap(self) -> None:
        if self.child:
            with suppress(CameraError), self._noting_failure():
                self.child.receive(0)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except CameraError as error:
            if self._identity:  # One that never started has not been lost.
                self._failure = str(error)
            self.child = self._identity = None
            raise
