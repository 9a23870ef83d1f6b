"""Which actions to try from a state: those that the planner could choose, or any at all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.site import Site
from wallgrasp.guard.bodies import hang_m
from wallgrasp.guard.guard import Guard
from wallgrasp.learning.experience import ACTIONS
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.scene import Scene
from wallgrasp.policy.grasp import action_at, outright_refusal
from wallgrasp.policy.landing import has_room_to_land
from wallgrasp.policy.measures import measure
from wallgrasp.policy.networks.base import in_numpy
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.guided import GuidedNetwork
from wallgrasp.policy.targets import find_targets
from wallgrasp.policy.vetting import MAX_REFUSALS
from wallgrasp.policy.view import View

TEMPERATURES = (0.01, 0.03, 0.1, 0.3, 0.1, 10.0)
"""Of the softmax over Q that picks each action in turn: from greedy to uniform."""
ANY_LIFT_M = 0.13


@dataclass(frozen=True, eq=False)
class Offer:
    cell: int
    """The action's flat index into directions × 40 × 40."""
    action: Action
    lift_m: float
    """Enough to take a held object off the table."""
    measures: Field | None = None


def anywhere(
    network: DenseNetwork, view: View, angles_rad: Sequence[float], rng: Generator
) -> list[Offer]:
    """As in the paper: every cell, and no guard."""
    q, offers = network.q_maps(view, angles_rad).flatten(), []
    for temperature in TEMPERATURES:
        cell = _pick(q, temperature, rng)
        q[cell] = -np.inf
        offers.append(Offer(cell, action_at(angles_rad, cell), ANY_LIFT_M))
    return offers


def through_the_guard(
    network: GuidedNetwork,
    chart: HeightMap,
    view: View,
    site: Site,
    angles_rad: Sequence[float],
    rng: Generator,
) -> list[Offer]:
    """Safe actions on the targets that the network finds; none where the planner would refuse."""
    scores = network.score(view, angles_rad)
    pool: list[tuple[Guard, int, Field]] = []
    for guard in find_targets(Scene(chart, site, None, scores.standing), scores.flat).guards:
        if outright_refusal(guard, angles_rad) is None:
            cells, table = measure(guard, angles_rad)
            (lands,) = np.nonzero(has_room_to_land(guard, angles_rad).flat[cells])
            pool += [(guard, int(cells[k]), table[k]) for k in lands]
    if not pool:
        return []

    q, offers = (
        in_numpy(network.value)(np.array([row for *_, row in pool]))[:, 0].copy(),
        list[Offer](),
    )
    for _ in range(min(len(pool), MAX_REFUSALS)):
        index = _pick(q, TEMPERATURES[len(offers)], rng)
        q[index], (guard, cell, row) = -np.inf, pool[index]
        action, lift_m = action_at(angles_rad, cell), hang_m(guard.target, site.tool) + 0.01
        if guard.objection(action, shovel_and_grasp(action, site, lift_m)) is None:
            offers.append(Offer(cell, action, lift_m, row))
            if len(offers) == ACTIONS:
                break
    return offers


def _pick(q: Field, temperature: float, rng: Generator) -> int:
    return int(np.argmax(q / temperature + rng.gumbel(size=len(q))))
