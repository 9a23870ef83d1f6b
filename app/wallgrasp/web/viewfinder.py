"""Live pictures, shared between all who watch, so that more pages cost the cell no more."""

import time
from collections.abc import Callable

from anyio import CapacityLimiter, Lock, to_thread

from wallgrasp.geometry.arrays import Rgb
from wallgrasp.perception.files import encode_jpeg


class Viewfinder:
    """Used only from the event loop. One picture is taken at a time, on a thread of its own."""

    def __init__(self, take: Callable[[], Rgb]) -> None:
        self._take, self._turn, self._thread = take, Lock(), CapacityLimiter(1)
        self._jpeg, self._begun_s = b"", 0.0

    async def jpeg(self) -> bytes:
        """One begun after this call. Those who wait together get the same."""
        asked_s = time.monotonic()
        async with self._turn:
            if self._begun_s <= asked_s:
                begun_s = time.monotonic()
                self._jpeg = await to_thread.run_sync(self._shoot, limiter=self._thread)
                self._begun_s = begun_s
            return self._jpeg

    def _shoot(self) -> bytes:
        return encode_jpeg(self._take())
