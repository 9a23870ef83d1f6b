"""Which actions a collector may try from a state: those that the planner could choose, or any."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.site import Site
from wallgrasp.guard.bodies import hang_m
from wallgrasp.guard.guard import Guard
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import NotATargetError, confirm_target
from wallgrasp.policy.landing import has_room_to_land
from wallgrasp.policy.ranking import ranked_q
from wallgrasp.policy.scores import Scores
from wallgrasp.policy.targets import on_action_grid


class Scope(Protocol):
    pool: Mask
    """Directions × 40 × 40: the actions to draw from."""
    lift_m: float
    """Enough to take a held object off the table."""

    def ranked(self, scores: Scores) -> Field: ...

    def allows(self, action: Action) -> bool: ...


class Anywhere:
    """As in the paper: every cell, and no guard."""

    lift_m = 0.13

    def __init__(self, directions: int) -> None:
        self.pool: Mask = np.ones((directions, *ACTION_GRID.shape), bool)

    def ranked(self, scores: Scores) -> Field:
        return scores.q

    def allows(self, action: Action) -> bool:
        return True


class OnTarget:
    """One object's actions, through its guard."""

    def __init__(self, guard: Guard, angles_rad: Sequence[float]) -> None:
        self._guard, self._angles_rad = guard, angles_rad
        # Actions that cannot land are never taught. The longest push that can is often the best,
        # and a network would blur a cliff just past it, and settle for short pushes.
        self.pool = on_action_grid(guard.target.mask) & has_room_to_land(guard, angles_rad)
        self.lift_m = hang_m(guard.target, guard.scene.site.tool) + 0.01

    def ranked(self, scores: Scores) -> Field:
        return ranked_q(scores, self._guard, self._angles_rad)

    def allows(self, action: Action) -> bool:
        motion = shovel_and_grasp(action, self._guard.scene.site, self.lift_m)
        return self._guard.objection(action, motion) is None


def on_targets(
    chart: HeightMap, objects: list[Mask], standing: Mask, site: Site, angles_rad: Sequence[float]
) -> list[Scope]:
    """What the planner could do if its network marked the scene perfectly."""
    scopes: list[Scope] = []
    for mask in objects:
        try:
            target = confirm_target(chart, mask, standing)
        except NotATargetError:
            continue
        if not target.doubt:
            scopes.append(OnTarget(Guard(Scene(chart, site, target, standing), target), angles_rad))
    return [scope for scope in scopes if scope.pool.any()]
