"""The lane in which predictions wait, so that a flood of them holds up nothing else."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException

MAX_PREDICTIONS = 16
"""Arriving, waiting and being worked on, together."""
PREDICTION_THREADS = 2


class Lane:
    """Used only from the event loop, so its count needs no lock."""

    def __init__(self) -> None:
        self.occupied = 0
        self._threads = CapacityLimiter(PREDICTION_THREADS)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Take it before reading the body: that bounds the memory which uploads can hold."""
        if self.occupied >= MAX_PREDICTIONS:
            raise HTTPException(
                429,
                f"{MAX_PREDICTIONS} predictions are already in progress. Try again shortly.",
                {"Retry-After": "1"},
            )
        self.occupied += 1
        try:
            yield
        finally:
            self.occupied -= 1

    async def run[T](self, work: Callable[[], T]) -> T:
        return await to_thread.run_sync(work, limiter=self._threads)
