"""A Robotiq 2F, through the text socket that its URCap serves on the controller."""

from dataclasses import dataclass
from enum import IntEnum

from wallgrasp.drivers.ur.line import Line

PORT = 63352
OPEN_COUNT, SHUT_COUNT = 3, 230
"""What empty fingers read at each end of their stroke. They are commanded from 0 to 255."""
RESET, ACTIVE = 0, 3
RELEASED = 15
"""The fault that marks the end of an emergency release."""

FLUSH_S = 0.1

_VARIABLES = ("STA", "FLT", "PRE", "OBJ", "POS")
"""The position comes last, so that it is never older than the status that says it is final."""


@dataclass(frozen=True)
class Squeeze:
    """From 0 to 255. On a 2F-85 the defaults are 150 mm/s and about 60 N."""

    speed: int = 255
    force: int = 50


class Contact(IntEnum):
    MOVING = 0
    BLOCKED_OPENING = 1
    BLOCKED_CLOSING = 2
    ARRIVED = 3


@dataclass(frozen=True)
class Fingers:
    activation: int
    fault: int
    target: int
    contact: int
    position: int

    @property
    def ready(self) -> bool:
        return self.activation == ACTIVE and not self.fault

    @property
    def open_share(self) -> float:
        return min(1.0, max(0.0, (SHUT_COUNT - self.position) / (SHUT_COUNT - OPEN_COUNT)))


def count_for(open_share: float) -> int:
    """The ends are overshot, so that the fingers press against their stops or the object."""
    if not 0 < open_share < 1:
        return 255 if open_share <= 0 else 0
    return round(SHUT_COUNT - open_share * (SHUT_COUNT - OPEN_COUNT))


class Robotiq:
    """Never blocks the arm's loop: each `poll` takes at most one answer and asks one question.

    Every failure is an `OSError`.
    """

    def __init__(self, host: str, timeout_s: float, squeeze: Squeeze) -> None:
        self._line, self._squeeze = Line(host, PORT, timeout_s), squeeze
        self._order: str | None = None
        self._values: list[int] = []
        self._asked = ""
        self.rounds = 0
        """How many whole readings have been taken since the last order."""
        self.fingers = self.read()

    def close(self) -> None:
        self._line.close()

    def order(self, settings: str) -> None:
        self._order, self.rounds = f"SET {settings}", 0

    def go_to(self, count: int) -> None:
        self.order(f"POS {count} SPE {self._squeeze.speed} FOR {self._squeeze.force} GTO 1")

    def read(self) -> Fingers:
        """Wait for a reading that begins after this call."""
        enough = self.rounds + (2 if self._asked else 1)
        while self.rounds < enough:
            self.poll(0.05)
        return self.fingers

    def flush(self) -> None:
        """Send a waiting order now: an unanswered question would hold it back."""
        if self._order:
            self.poll(FLUSH_S)

    def poll(self, wait_s: float = 0.0) -> None:
        if self._asked:
            if (answer := self._line.hear(wait_s)) is None:
                return
            self._take(answer)
        if self._order:
            self._asked, self._order, self._values = self._order, None, []
        else:
            self._asked = f"GET {_VARIABLES[len(self._values)]}"
        self._line.say(self._asked)

    def _take(self, answer: str) -> None:
        if self._asked.startswith("SET"):
            if answer != "ack":
                raise OSError(f"it answered an order with {answer[:20]!r}")
            return
        name, _, value = answer.partition(" ")
        # A gripper without power, as in an emergency stop, reads "?".
        if name != _VARIABLES[len(self._values)] or not value.isdecimal():
            raise OSError(f"it answered {self._asked!r} with {answer[:20]!r}")
        self._values.append(int(value))
        if len(self._values) == len(_VARIABLES):
            self.fingers, self._values = Fingers(*self._values), []
            self.rounds += self._order is None
