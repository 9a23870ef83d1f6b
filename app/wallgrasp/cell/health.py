"""Asks the devices now and then whether they are there, so that nobody else has to wait on them."""

import logging
from collections.abc import Callable, Sequence
from threading import Event, Thread

from wallgrasp.devices.faults import DeviceError

PERIOD_S = 5.0

log = logging.getLogger(__name__)


class Health:
    """A probe raises `DeviceError`. Each has its own thread, so one that hangs hides no other."""

    def __init__(self, probes: Sequence[Callable[[], object]], period_s: float = PERIOD_S) -> None:
        self._troubles: list[str | None] = [None] * len(probes)
        self._period_s, self._closed = period_s, Event()
        for index, probe in enumerate(probes):
            Thread(target=self._watch, args=(index, probe), name="health", daemon=True).start()

    @property
    def troubles(self) -> list[str]:
        return [trouble for trouble in self._troubles if trouble]

    def close(self) -> None:
        self._closed.set()

    def _watch(self, index: int, probe: Callable[[], object]) -> None:
        while not self._closed.is_set():
            try:
                probe()
            except DeviceError as error:
                if str(error) != self._troubles[index] and not self._closed.is_set():
                    log.warning("%s", error)
                self._troubles[index] = str(error)
            else:
                self._troubles[index] = None
            self._closed.wait(self._period_s)
