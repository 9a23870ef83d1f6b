"""The controller's dashboard server: who the robot is, who controls it, and ending its program."""

import logging
import re
from contextlib import closing
from dataclasses import dataclass

from wallgrasp.devices.faults import RobotError
from wallgrasp.drivers.ur.line import Line

PORT = 29999
IS_REMOTE = "is in remote control"
OLDEST = {3: 12, 5: 6}
"""For CB3 and e-Series, the first minor version whose dashboard answers all that is asked here."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    serial: str
    model: str
    """As in `kinematics.MODELS`."""
    version: tuple[int, int]
    remote: bool
    """Whether it takes commands from the network. A CB3 always does."""


def connect(host: str, timeout_s: float) -> Line:
    line = Line(host, PORT, timeout_s)
    try:
        line.await_answer()  # Its greeting.
    except OSError:
        line.close()
        raise
    return line


def identify(host: str, timeout_s: float) -> Identity:
    """Works in local mode, and disturbs no program. Raises `RobotError`."""
    try:
        with closing(connect(host, timeout_s)) as line:
            major, minor = version = _version(line.ask("PolyscopeVersion"))
            if major not in OLDEST or minor < OLDEST[major]:
                raise RobotError(
                    f"The controller runs PolyScope {major}.{minor}. Update it: a CB3 needs 3.12 "
                    "or later, and an e-Series 5.6 or later."
                )
            # An e-Series gives its model without the "e".
            model = line.ask("get robot model").removesuffix("e") + ("e" if major == 5 else "")
            remote = major == 3 or line.ask(IS_REMOTE) == "true"
            return Identity(line.ask("get serial number"), model, version, remote)
    except OSError as error:
        raise RobotError(
            f"No UR dashboard answers at {host}:{PORT} ({error.strerror or error}). Check the "
            "cable, arm.host, and that the controller is on. PolyScope X is not supported."
        ) from error


def end_program(host: str, timeout_s: float) -> None:
    """A paused program would finish its move on resuming, so after a fault it must end."""
    try:
        with closing(connect(host, timeout_s)) as line:
            line.ask("stop")
    except OSError as error:
        log.warning("The controller is out of reach, so its watchdog ends the program: %s", error)


def _version(answer: str) -> tuple[int, int]:
    if not (found := re.search(r"(\d+)\.(\d+)\.\d+", answer)):
        raise RobotError(f"This is not a UR dashboard: it gave its version as {answer[:40]!r}.")
    return int(found[1]), int(found[2])
