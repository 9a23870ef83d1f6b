"""A Motion: the steps that the guard sweeps, the page draws and any Robot performs."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from wallgrasp.geometry.arrays import Transform, Vector
from wallgrasp.geometry.poses import facing, shifted
from wallgrasp.geometry.tool import Tool

CLOSING_STAGES = 10
"""A tip that slips out in one retreat advances into the object. In 5 stages that reached 70 N."""


class Phase(StrEnum):
    """What a step is for, in the words that the operator sees."""

    APPROACH = "approach"
    DESCEND = "descend"
    TOUCH_DOWN = "touch_down"
    HOVER = "hover"
    SHOVEL = "shovel"
    POKE = "poke"
    CLOSE = "close"
    LIFT = "lift"
    BACK_OUT = "back_out"
    CARRY = "carry"
    SET_DOWN = "set_down"
    RELEASE = "release"
    PARK = "park"


@dataclass(frozen=True, eq=False)
class Shift:
    """A destination measured from wherever the last step ended, in workspace axes."""

    by_m: Vector


@dataclass(frozen=True, eq=False)
class Travel:
    """A straight line of the tool to a pose."""

    phase: Phase
    to: Transform | Shift
    speed_m_s: float
    force_limit_n: float

    def destination(self, start: Transform) -> Transform:
        return shifted(start, self.to.by_m) if isinstance(self.to, Shift) else self.to


@dataclass(frozen=True, eq=False)
class Move(Travel):
    """Travel that must arrive: reaching the force limit is a fault."""


@dataclass(frozen=True, eq=False)
class Push(Travel):
    """Travel that ends at its destination or on reaching the force limit, whichever is first."""

    contact_within_m: float | None = None
    """If set, it must end in contact, no further than this from its destination."""


@dataclass(frozen=True)
class Grip:
    """Open the fingers fully, or close them on whatever lies between."""

    phase: Phase
    close: bool


@dataclass(frozen=True)
class Activate(Grip):
    """Wake the gripper if it needs it. The fingers run their whole stroke, and end open."""

    close: bool = False


@dataclass(frozen=True)
class Shut(Grip):
    """Close the empty fingers in the open air, with the arm still."""

    close: bool = True


type Step = Move | Push | Grip


@dataclass(frozen=True, eq=False)
class Motion:
    """Steps, then one of two endings, chosen by whether the fingers hold something."""

    steps: tuple[Step, ...]
    if_held: tuple[Step, ...] = ()
    if_empty: tuple[Step, ...] = ()
    start: Transform | None = None
    """Where the tool must be when it begins. None means at park, with the fingers open."""

    @property
    def travels(self) -> bool:
        """Whether the arm moves, and not only the fingers."""
        steps = (*self.steps, *self.if_held, *self.if_empty)
        return any(isinstance(step, Travel) for step in steps)


def closing_stages(tool: Tool, pose: Transform) -> list[tuple[Vector, float]]:
    """How a `Grip` closes: pairs of a retreat to make, then an opening to close to.

    Closing swings the lower tip up and forward, into an object that is already against the wall.
    Each retreat cancels the advance of the stage after it, so the tip rises and never gains
    ground. Stages need no timing between arm and gripper, and end as soon as the fingers grip.
    """
    forward = facing(pose)
    forward_in_tool = pose[:3, :3].T @ forward
    openings_m = np.linspace(tool.opening_m, 0, CLOSING_STAGES + 1).tolist()
    advances_m = [tool.tip_offset_m(opening_m) @ forward_in_tool for opening_m in openings_m]
    return [
        ((before - after) * forward, opening_m)
        for (before, after), opening_m in zip(pairwise(advances_m), openings_m[1:], strict=True)
    ]
