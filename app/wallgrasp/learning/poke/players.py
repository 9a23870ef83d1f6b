"""The policies that an evaluation of poking compares."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

from wallgrasp.geometry.arrays import Outline, Points
from wallgrasp.geometry.outlines import centroid_m
from wallgrasp.geometry.poke import MAX_PUSH_M, poking
from wallgrasp.learning.players import Turn
from wallgrasp.perception.frame import GoalPicture
from wallgrasp.perception.matching import match
from wallgrasp.policy.models import SHIPPED, load_move_model, load_scorer
from wallgrasp.policy.networks.base import in_numpy
from wallgrasp.policy.networks.poke import PokeNetwork
from wallgrasp.policy.networks.weights import load_poke_weights
from wallgrasp.policy.planner import Planner
from wallgrasp.policy.poke.candidates import Pokes
from wallgrasp.policy.poke.inputs import Described, silhouette
from wallgrasp.policy.poke.lookahead import pokes_to_go
from wallgrasp.policy.poke.ranking import Errand, Ranker, Ranking, expected_moves, looking_ahead
from wallgrasp.policy.poke.skill import NEAR_M, NEAR_RAD
from wallgrasp.sim.episode import Episode
from wallgrasp.wire.options import Options

RUN_UP_M, TRAVEL_Z_M = 0.01, 0.1
MOST_SLANT_M = 0.012
"""Across the pad. The script keeps to edges that it meets squarely enough not to slip on."""

Player = Callable[[Episode, GoalPicture, Outline], Iterator[Turn]]
"""Given the goal's picture and its true outline, gives pokes until it is done or gives up."""


def player_of(policy: str, weights: Path) -> Player:
    if policy == "scripted":
        return scripted
    ranker: Ranker = blob
    if policy == "lookahead":
        ranker = partial(looking_ahead, load_move_model(weights))
    elif policy == "greedy":
        ranker = partial(greedy, load_poke_weights(weights))
    return partial(_seeing, Planner(load_scorer(SHIPPED), "", ranker, policy))


def _seeing(planner: Planner, episode: Episode, goal: GoalPicture, _: Outline) -> Iterator[Turn]:
    """Sees only the two pictures, and acts through the guard."""
    options = Options(skill="poke")
    while True:
        frame = episode.camera.capture()
        decision = planner.decide(frame, options, episode.site, alternatives=0, goal=goal)
        if not decision.choices:
            return
        yield Turn(decision.choices[0].action, decision.choices[0].motion)


@torch.inference_mode()
def greedy(network: PokeNetwork, errand: Errand, pokes: Pokes) -> Ranking:
    """As in the paper: the poke that the inverse model finds likeliest to lead to the goal."""
    centre_m = errand.terrain.centre_m
    pictures = [silhouette(each_m - centre_m) for each_m in (errand.outline_m, errand.goal_m)]
    now, goal = network.encode(torch.from_numpy(np.array(pictures)))[:, None]
    costs = -network.inverse(now, goal, Described.of(pokes, centre_m)).double().numpy()
    return Ranking(costs, expected_moves(in_numpy(network.moves), errand, pokes))


def blob(errand: Errand, pokes: Pokes) -> Ranking:
    """The paper's baseline: through the object's middle, along the line to the goal's."""
    wanted, (x, y) = errand.wanted, pokes.direction.T
    offset_m = pokes.touch_m - errand.terrain.centre_m
    slides_m = pokes.push_m[:, None] * pokes.direction
    costs = np.linalg.norm(slides_m - wanted[:2], axis=1)
    costs += np.abs(x * offset_m[:, 1] - y * offset_m[:, 0])
    if wanted.distance_m < NEAR_M:
        costs[:] = np.inf
    return Ranking(costs, np.column_stack([slides_m, np.zeros(len(pokes))]))


def scripted(episode: Episode, _: GoalPicture, goal_m: Outline) -> Iterator[Turn]:
    """Knows the true outlines, and looks ahead with the mechanics of a contact that sticks."""
    while True:
        (outline_m,) = episode.outlines_m()
        wanted = match(outline_m, goal_m).displacement
        if wanted.distance_m < NEAR_M and abs(wanted.turn_rad) < NEAR_RAD:
            return
        lines = Pokes.around(outline_m, math.atan2(wanted.y_m, wanted.x_m), episode.site.tool)
        lines = lines[lines.recess_m[:, :3].max(axis=1) < MOST_SLANT_M]
        pokes, _rows = lines.of_every_length(np.full(len(lines), MAX_PUSH_M))
        costs = pokes_to_go(_sticking(outline_m, pokes), wanted, None)
        poke = pokes.one(int(costs.argmin()), RUN_UP_M)
        yield Turn(poke, poking(poke, episode.site, TRAVEL_Z_M))


def _sticking(outline_m: Outline, pokes: Pokes, steps: int = 5) -> Points:
    """Quasi-static moves, with an ellipsoid for the limit surface of the table's friction."""
    centre_m = centroid_m(outline_m)
    gyration_m2 = 0.6 * ((outline_m - centre_m) ** 2).sum(axis=1).mean()
    step_m = pokes.push_m / steps * np.exp(1j * pokes.angle_rad)
    arm_m = first_m = (pokes.touch_m - centre_m) @ (1, 1j)
    turn_rad = np.zeros(len(pokes))
    for _ in range(steps):
        turn_rad += (arm_m.conj() * step_m).imag / (gyration_m2 + np.abs(arm_m) ** 2)
        arm_m = first_m * np.exp(1j * turn_rad)
    slide_m = steps * step_m + first_m - arm_m
    return np.column_stack([slide_m.real, slide_m.imag, turn_rad])
