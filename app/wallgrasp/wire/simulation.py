"""What can be seen of a simulated world, and done to it."""

from typing import Annotated

from pydantic import Field

from wallgrasp.wire.base import Input
from wallgrasp.wire.prediction import Answer

MAX_SEED = 2**31 - 1


class SimScene(Input):
    """One of the simulator's scenes. The same suite and seed always give the same scene."""

    suite: Annotated[str, Field(max_length=64)] = "low"
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0


class Simulation(Answer):
    suites: list[str]
    scene: SimScene | None
    """The scene last laid."""
    revision: int
    """Counts the scenes laid and the things moved by hand."""


class Thing(Answer):
    """Where something truly is. No policy is shown this."""

    fixed: bool
    """A wall or clutter, as against an object to pick."""
    outline_m: list[tuple[float, float]]
