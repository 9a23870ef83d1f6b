"""Puts the forward model to use, to rank pokes towards a goal."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wallgrasp.geometry.arrays import Field, Grey, Outline, Points, Vector
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.policy.poke.candidates import Pokes
from wallgrasp.policy.poke.inputs import MOVE_UNITS, Described, silhouette
from wallgrasp.policy.poke.lookahead import pokes_to_go
from wallgrasp.policy.poke.terrain import Terrain, sampled


@dataclass(frozen=True, eq=False)
class Errand:
    """An object, and where it is to go."""

    terrain: Terrain
    outline_m: Outline
    goal_m: Outline
    wanted: Displacement


class Ranking(NamedTuple):
    costs: Vector
    """One a poke, the lower the better; infinite for one not to be made."""
    moves: Points
    """The (x, y, turn) that each is expected to give."""


type Ranker = Callable[[Errand, Pokes], Ranking]
type MoveModel = Callable[[Grey, Field], Field]
"""The forward model: from a batch of one silhouette, and pokes' features, to their moves."""


def looking_ahead(model: MoveModel, errand: Errand, pokes: Pokes) -> Ranking:
    """By the forward model, two pokes deep, and around whatever is in the way."""
    terrain = errand.terrain
    x_m, y_m = terrain.centre_m.tolist()
    moves = expected_moves(model, errand, pokes)
    detours_m = terrain.detours_to_m(terrain.centre_m + errand.wanted[:2])
    clear, costs = ~terrain.bumps(moves, errand.goal_m), np.full(len(pokes), np.inf)
    if clear.any():
        costs[clear] = pokes_to_go(
            moves[clear],
            errand.wanted,
            None
            if detours_m is None
            else lambda slid_m: sampled(detours_m, x_m + slid_m.real, y_m + slid_m.imag),
        )
    return Ranking(costs, moves)


def expected_moves(model: MoveModel, errand: Errand, pokes: Pokes) -> Points:
    """(x, y, turn) for each poke, in the workspace's axes."""
    centre_m = errand.terrain.centre_m
    moves = model(
        silhouette(errand.outline_m - centre_m)[None], Described.of(pokes, centre_m).features
    )
    (along_m, aside_m, turn_rad), (x, y) = (moves * MOVE_UNITS).T, pokes.direction.T
    return np.column_stack([along_m * x - aside_m * y, along_m * y + aside_m * x, turn_rad])
