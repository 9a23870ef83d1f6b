"""Where the cell gets the time and new ids, so that a test can supply its own."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import uuid4


@dataclass(frozen=True)
class Clock:
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    """For records only."""
    steady_s: Callable[[], float] = time.monotonic
    """For deadlines, which must not move when the system's clock is set."""


def random_id() -> str:
    return uuid4().hex
