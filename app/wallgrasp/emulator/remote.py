"""Starts the emulator, and does to it what a person does to a real cell."""

import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from multiprocessing.connection import Client
from typing import TYPE_CHECKING, Any, cast

from wallgrasp.devices.faults import DeviceError
from wallgrasp.drivers.child import start_child
from wallgrasp.emulator.faults import Fault
from wallgrasp.emulator.truth import Truth
from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.arrays import Rgb, Transform
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.site import Site
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.simulation import Thing

if TYPE_CHECKING:
    from wallgrasp.sim.fittings import Fittings

START_S = 180.0
"""The first start compiles the renderer."""
GONE = "The emulator's process has ended. See the server's log, and start the server again."


@dataclass(frozen=True)
class Emulator:
    """A running emulator. Any thread may call it, and any process that it is pickled to."""

    address: tuple[str, int]
    key: bytes = field(repr=False)

    @property
    def host(self) -> str:
        """Where the emulated controller listens."""
        return self.address[0]

    def truth(self) -> Truth:
        return cast(Truth, self._call("truth"))

    def lay_scene(self, suite: str, seed: int) -> None:
        """Replace the scene, park the tool, and mend every fault."""
        self._call("lay_scene", suite, seed)

    def things(self) -> list[Thing]:
        return cast(list[Thing], self._call("things"))

    def move_thing(self, index: int, by: Displacement) -> None:
        self._call("move_thing", index, by)

    def clear_table(self) -> None:
        """As `lay_scene`, with nothing on the table."""
        self._call("clear_table")

    def fit(self, fittings: Fittings) -> None:
        """Mount the camera and lay the paper. They stay from scene to scene."""
        self._call("fit", fittings)

    def hand_guide(self, tool_to_workspace: Transform) -> None:
        """Put the open tool at a true pose, as in freedrive. Raises `InputError` if it cannot."""
        self._call("hand_guide", tool_to_workspace)

    def use_pendant(
        self, *, remote: bool = True, speed_slider: float = 1.0, ceiling_m: float = math.inf
    ) -> None:
        """`ceiling_m` is a level safety plane for the fingertip."""
        self._call("use_pendant", remote, speed_slider, ceiling_m)

    def pause_after(self, moving_s: float) -> None:
        """Stop the clock once the arm or the fingers have moved for this much longer."""
        self._call("pause_after", moving_s)

    def await_pause(self, timeout_s: float) -> bool:
        return bool(self._call("await_pause", timeout_s))

    def resume(self, speed: float = 1.0) -> None:
        """Start the clock again, at no more than this speed for its first moments."""
        self._call("resume", speed)

    def inject(self, fault: Fault) -> None:
        self._call("inject", fault)

    def mend(self) -> None:
        """Undo every fault that a person could. A gripper's stays until it is activated."""
        self._call("mend")

    def await_unplugging(self) -> None:
        self._call("await_unplugging")

    def expose(self) -> Frame | None:
        """What the camera sees now, or None while it is unplugged."""
        return cast(Frame | None, self._call("expose"))

    def watch(self) -> Rgb:
        return cast(Rgb, self._call("watch"))

    def _call(self, method: str, *arguments: object) -> Any:
        try:
            with Client(self.address, authkey=self.key) as connection:
                connection.send((method, arguments))
                answer = connection.recv()
        except (EOFError, OSError) as error:
            raise DeviceError(GONE) from error
        if isinstance(answer, InputError):
            raise answer
        return answer


@contextmanager
def start_emulator(arm: Arm, site: Site, speed: float | None) -> Iterator[Emulator]:
    """`speed` is emulated seconds a real second while the arm moves; None is as fast as can be."""
    # Imported here, so that the camera's process does not load the physics.
    from wallgrasp.emulator import process

    key = secrets.token_bytes(32)
    child = start_child(partial(process.main, arm, site, speed, key), DeviceError(GONE))
    try:
        yield Emulator(cast(tuple[str, int], child.expect(START_S)), key)
    finally:
        child.kill()
