"""What the planner asks of a Q network, and how the shipped kind answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.guard.guard import Guard
from wallgrasp.policy.measures import measure
from wallgrasp.policy.view import View, on_map


class Values(NamedTuple):
    """Directions × 40 × 40, from 0 to 1."""

    q: Field
    grasp: Field
    """The chance that the action grasps at once."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A network's opinion of one height map."""

    flat: Field
    """On the map: the chance that a cell is part of an object to pick."""
    standing: Mask
    """On the map: what looks fixed."""
    appraise: Callable[[Guard], Values]
    """What each action is worth on a guard's target."""


class Scorer(Protocol):
    def score(self, view: View, angles_rad: Sequence[float]) -> Scores: ...


@dataclass(frozen=True)
class Guided:
    """The two parts of a guided network, whatever runs them."""

    find: Callable[[View], Field]
    """From a batch of views to the chances that each cell is a flat object, and fixed."""
    value: Callable[[Field], Field]
    """From rows of measures to Q and the chance of a grasp."""

    def score(self, view: View, angles_rad: Sequence[float]) -> Scores:
        ((flat, standing),) = self.find(view[None])
        return Scores(on_map(flat), on_map(standing) > 0.5, partial(self._appraise, angles_rad))

    def _appraise(self, angles_rad: Sequence[float], guard: Guard) -> Values:
        cells, table = measure(guard, angles_rad)
        maps = np.zeros((2, len(angles_rad), *ACTION_GRID.shape), np.float32)
        if len(cells):
            maps.reshape(2, -1)[:, cells] = self.value(table).T
        return Values(*maps)
