"""The poke skill: ranks pokes towards a goal, and keeps those that the guard passes."""

import math
from collections.abc import Sequence

import numpy as np

from wallgrasp.geometry.arrays import Mask, Outline
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.poke import MAX_PUSH_M, MAX_STROKE_M, poking
from wallgrasp.geometry.poses import left_of
from wallgrasp.geometry.sag import Action
from wallgrasp.guard.guard import Guard
from wallgrasp.guard.pushing import is_in_reach
from wallgrasp.perception.matching import match
from wallgrasp.policy.decision import Choice, Goal, Verdict
from wallgrasp.policy.poke.candidates import Pokes
from wallgrasp.policy.poke.ranking import Errand, Ranker
from wallgrasp.policy.poke.terrain import Terrain
from wallgrasp.policy.vetting import (
    MAX_REJECTED_SHOWN,
    Reach,
    keeps_trying,
    objection_to,
    refusal_in_doubt,
    travel_height_m,
)
from wallgrasp.wire.prediction import Status

NEAR_M, NEAR_RAD = 0.008, math.radians(5)
"""At the goal. That leaves room for the camera's error within 1.5 cm and 10°."""
DISCOUNT = 0.8
"""An action's `q` is this to the power of the pokes that are expected after it."""
ALIKE_M, ALIKE_RAD = 0.015, math.radians(10)


def goal_for(guard: Guard, goal_m: Outline) -> Goal:
    displacement, _, turn_is_clear = match(guard.target.outline_m, goal_m)
    return Goal(goal_m, displacement if turn_is_clear else displacement._replace(turn_rad=0.0))


def choose_poke(
    guard: Guard,
    goal: Goal,
    ranker: Ranker,
    excluded: Sequence[Action],
    wanted: int,
    reach: Reach | None,
) -> Verdict:
    """Up to `wanted` distinct safe pokes of the guard's target, or the reason for none."""
    way, terrain = goal.displacement, Terrain(guard)
    if way.distance_m < NEAR_M and abs(way.turn_rad) < NEAR_RAD:
        return Verdict(Status.AT_GOAL, "The object is at the goal.", goal=goal)
    if reason := refusal_in_doubt(guard) or _fault_of(goal, terrain):
        return Verdict(Status.NO_SAFE_ACTION, reason, goal=goal)

    outline_m, site = guard.target.outline_m, guard.scene.site
    lines = Pokes.around(outline_m, math.atan2(way.y_m, way.x_m), site.tool)
    run_ups_m = terrain.run_ups_m(lines.touch_m, lines.direction)
    pokes, rows = lines.of_every_length(np.minimum(MAX_STROKE_M - run_ups_m, MAX_PUSH_M))
    if not len(pokes):
        reason = "There is no room for the fingers anywhere around the object."
        return Verdict(Status.NO_SAFE_ACTION, reason, goal=goal)
    costs, moves = ranker(Errand(terrain, outline_m, goal.outline_m, way), pokes)
    for action in excluded:
        costs[_alike(pokes, action)] = np.inf

    choices: list[Choice] = []
    rejected: list[tuple[Choice, str]] = []
    travel_z_m = travel_height_m(guard, hanging_m=0.0)
    while keeps_trying(choices, rejected, wanted) and np.isfinite(costs.min()):
        row = int(costs.argmin())
        poke = pokes.one(row, float(run_ups_m[rows[row]]))
        choice = Choice(
            poke,
            round(math.degrees(poke.angle_rad), 2),
            DISCOUNT ** float(costs[row]),
            poking(poke, site, travel_z_m),
            expected_m=Displacement(*moves[row]).applied_to(outline_m),
        )
        if objection := objection_to(choice, guard, reach):
            rejected.append((choice, objection))
            costs[rows == rows[row]] = np.inf
        else:
            choices.append(choice)
            costs[_alike(pokes, poke)] = np.inf

    shown = tuple(rejected[:MAX_REJECTED_SHOWN])
    if choices:
        return Verdict(Status.OK, choices=tuple(choices), rejected=shown, goal=goal)
    best = f" With the best, {rejected[0][1]}." if rejected else ""
    return Verdict(Status.NO_SAFE_ACTION, f"No poke is safe.{best}", rejected=shown, goal=goal)


def _fault_of(goal: Goal, terrain: Terrain) -> str | None:
    if not is_in_reach(terrain.centre_m + goal.displacement[:2]):
        return "The goal is outside the workspace."
    if terrain.is_taken(goal.outline_m):
        return "Something stands where the goal is."
    return None


def _alike(pokes: Pokes, action: Action) -> Mask:
    """On about the same line, however long."""
    aside_m = (pokes.touch_m - action.point_m) @ left_of(action.direction)
    parallel = pokes.direction @ action.direction > math.cos(ALIKE_RAD)
    return np.asarray(parallel & (np.abs(aside_m) < ALIKE_M))
