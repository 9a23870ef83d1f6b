"""The devices of a cell, simulated or real."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Protocol

from wallgrasp.geometry.arrays import Rgb, Transform
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.simulation import Thing

HELD_WIDTH_M = 0.004
"""Fingers nearer than this to shut hold nothing, and nearer than this to open are open."""


@dataclass(frozen=True, eq=False)
class RobotState:
    tool_to_workspace: Transform
    opening_m: float
    force_n: float
    """The size of the outside force on the tool."""


class Camera(Protocol):
    def capture(self) -> Frame:
        """A frame exposed after this call began. Raises `CameraError`."""

    def glance(self) -> Rgb:
        """A picture for people to watch, with nothing checked. Raises `CameraError`."""


class Robot(Protocol):
    """An arm with a gripper.

    One thread moves it; any thread may read its state. A call that moves blocks until the robot
    is at rest. It raises `HaltedError` if `halt` is set before or during it, and `RobotError` on
    a fault.
    """

    def state(self) -> RobotState:
        """The robot now."""

    def prepare(self, motion: Motion) -> None:
        """Get ready for an approved Motion without moving, or raise `RobotError`.

        It refuses unless the tool is where the Motion starts.
        """

    def finish(self) -> None:
        """Undo `prepare`, however the Motion ended. Never raises."""

    def travel(self, to: Transform, speed_m_s: float, force_limit_n: float, halt: Event) -> bool:
        """Go in a straight line. True on arriving, False if the force limit ended it first."""

    def grip(self, opening_m: float, halt: Event) -> bool:
        """Move the fingers. True on reaching the opening, False if something blocked them."""

    def activate(self, halt: Event) -> None:
        """Make the gripper ready, if it is not, and leave the fingers open."""

    def holds_object(self, halt: Event) -> bool:
        """Whether closed fingers have something between them now."""


class SimControl(Protocol):
    """What only a simulated world can do."""

    @property
    def suites(self) -> Sequence[str]:
        """The names that `lay_scene` takes."""

    def lay_scene(self, suite: str, seed: int) -> None:
        """Replace the scene and park the tool. Raises `InputError` for an unknown suite."""

    def things(self) -> list[Thing]:
        """Where the scene's objects and walls are now."""

    def move_thing(self, index: int, by: Displacement) -> None:
        """As `lay_scene`, keeping all else where it lies. Raises `InputError` if it cannot go."""

    def watch(self) -> Rgb:
        """A small picture of the world now, from the side, quick enough to animate."""
