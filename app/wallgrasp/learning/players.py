"""The policies that an evaluation compares: the planner, and baselines that know the truth."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.learning.search import longest_push, shortest_solution
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.heightmap import survey
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.grasp import action_at
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.planner import Planner
from wallgrasp.policy.view import view_of
from wallgrasp.sim.episode import CLEAR_HEIGHT_M, Episode
from wallgrasp.wire.options import Options


@dataclass(frozen=True, eq=False)
class Turn:
    action: Action
    motion: Motion
    grasp_chance: float | None = None
    """As the player states it, if it does."""


Player = Callable[[Episode], Iterator[Turn | str]]
"""Gives an episode's next turn whenever it is asked, or the reason for taking none."""


def planner_player(planner: Planner, *, use_color: bool = True, may_poke: bool = False) -> Player:
    """Sees only the camera's frame, and acts through the guard."""

    def play(episode: Episode) -> Iterator[Turn | str]:
        options = Options(angles_deg=episode.world.layout.angles_deg, may_poke=may_poke)
        attempts: list[Attempt] = []
        while True:
            frame = _picture(episode, use_color)
            decision = planner.decide(
                frame, options, episode.site, alternatives=0, attempts=attempts
            )
            if not decision.choices:
                break
            best = decision.choices[0]
            yield Turn(best.action, best.motion, best.grasp_chance)
            attempts.append(decision.attempt())
        yield f"{decision.status}: {decision.reason}"

    return play


def greedy_player(network: DenseNetwork, *, use_color: bool = True) -> Player:
    """As in the paper's test: the highest Q anywhere, with no target and no guard."""

    def play(episode: Episode) -> Iterator[Turn | str]:
        angles_rad = [math.radians(angle_deg) for angle_deg in episode.world.layout.angles_deg]
        while True:
            view = view_of(survey(_picture(episode, use_color), episode.site))
            q = network.q_maps(view, angles_rad)
            yield _unguarded(episode, action_at(angles_rad, int(q.argmax())))

    return play


def random_on_object(episode: Episode) -> Iterator[Turn | str]:
    """The paper's baseline: any cell on the object, in any direction."""
    layout = episode.world.layout
    rng = np.random.default_rng(layout.seed)
    x_m, y_m = (axis.ravel() for axis in np.meshgrid(ACTION_GRID.centres_m, ACTION_GRID.centres_m))
    while (
        on_it := shapely.contains_xy(shapely.union_all(episode.object_shapes()), x_m, y_m)
    ).any():
        cell, angle_deg = rng.choice(np.flatnonzero(on_it)), rng.choice(layout.angles_deg)
        yield _unguarded(episode, Action(x_m[cell], y_m[cell], math.radians(angle_deg)))
    yield "no object is in the workspace"


def scripted(episode: Episode) -> Iterator[Turn | str]:
    """Push through the object's centre, in the direction nearest to that of the nearest wall."""
    angles_rad, walls = np.radians(episode.world.layout.angles_deg), episode.fixed_shapes()
    while walls and (shapes := episode.object_shapes()):
        wall = min(walls, key=shapes[0].distance)
        x_m, y_m = np.diff(shapely.shortest_line(shapes[0].centroid, wall).coords, axis=0)[0]
        angle_rad = angles_rad[np.cos(angles_rad - math.atan2(y_m, x_m)).argmax()]
        action = longest_push(shapes[0], angle_rad, episode.site.tool.finger_width_m)
        assert action is not None, "a lane through a convex shape's centre meets it"
        yield _unguarded(episode, action)
    yield "there is no object, or no wall"


def searching(episode: Episode) -> Iterator[Turn | str]:
    """Plays what a search in the physics has found to work."""
    while solution := shortest_solution(episode):
        for action in solution:
            yield _unguarded(episode, action)
    yield "the search found no solution"


def _picture(episode: Episode, use_color: bool) -> Frame:
    frame = episode.camera.capture()
    return frame if use_color else replace(frame, color=None)


def _unguarded(episode: Episode, action: Action) -> Turn:
    return Turn(action, shovel_and_grasp(action, episode.site, CLEAR_HEIGHT_M))


BASELINES: dict[str, Player] = {
    "scripted": scripted,
    "random": random_on_object,
    "search": searching,
}
