"""Two ways to put the joint model to use: the paper's greedy planner, and looking ahead."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from wallgrasp.geometry.arrays import Outline, Points, Vector
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.policy.poke.candidates import Pokes
from wallgrasp.policy.poke.lookahead import pokes_to_go
from wallgrasp.policy.poke.network import MOVE_UNITS, Described, PokeNetwork, silhouette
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


@torch.inference_mode()
def looking_ahead(network: PokeNetwork, errand: Errand, pokes: Pokes) -> Ranking:
    """By the forward model, two pokes deep, and around whatever is in the way."""
    terrain = errand.terrain
    x_m, y_m = terrain.centre_m.tolist()
    now = _latent(network, errand.outline_m - terrain.centre_m)
    moves = _in_workspace(network(now, Described.of(pokes, terrain.centre_m))[1], pokes)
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


@torch.inference_mode()
def greedy(network: PokeNetwork, errand: Errand, pokes: Pokes) -> Ranking:
    """As in the paper: the poke that the inverse model finds likeliest to lead to the goal."""
    centre_m = errand.terrain.centre_m
    now, goal = (_latent(network, each - centre_m) for each in (errand.outline_m, errand.goal_m))
    described = Described.of(pokes, centre_m)
    costs = -network.inverse(now, goal, described).double().numpy()
    return Ranking(costs, _in_workspace(network(now, described)[1], pokes))


def _latent(network: PokeNetwork, outline_m: Outline) -> torch.Tensor:
    return network.encode(torch.from_numpy(silhouette(outline_m))[None])


def _in_workspace(moves: torch.Tensor, pokes: Pokes) -> Points:
    along_m, aside_m, turn_rad = (moves.numpy() * MOVE_UNITS).T
    x, y = pokes.direction.T
    return np.column_stack([along_m * x - aside_m * y, along_m * y + aside_m * x, turn_rad])
