"""The grasp skill: ranks Shovel-and-Grasp actions by Q, and keeps those that the guard passes."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.geometry.poses import heading
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.guard.bodies import hang_m
from wallgrasp.guard.guard import Guard
from wallgrasp.perception.scene import Scene
from wallgrasp.policy.decision import Choice, Verdict
from wallgrasp.policy.landing import has_room_to_land
from wallgrasp.policy.scores import Values
from wallgrasp.policy.targets import on_action_grid
from wallgrasp.policy.vetting import (
    MAX_REFUSALS,
    MAX_REJECTED_SHOWN,
    Reach,
    keeps_trying,
    objection_to,
    refusal_in_doubt,
    travel_height_m,
)
from wallgrasp.wire.prediction import Status

LEAST_Q = 0.08
"""Below this, an action is not expected to lead to a grasp within an episode."""
ALTERNATIVE_SHARE = 0.5
"""An alternative scores at least this share of the best action's Q."""
DISTINCT_M = 0.025
"""Actions this close, in about the same direction, count as one."""
SAME_DIRECTION_RAD = math.radians(10)
NEIGHBOURING_RAD = math.radians(46)
MAX_MISSES = 6
CHANCE_AFTER_A_MISS = 0.7
"""A miss tells of friction or weight that the camera cannot, and that the next shovel meets too."""


class Past(NamedTuple):
    """What has been done to a target."""

    tried: Sequence[Action]
    """Actions not to repeat."""
    misses: int


def action_at(angles_rad: Sequence[float], cell: int) -> Action:
    """`cell` is a flat index into directions × 40 × 40."""
    direction, row, column = map(int, np.unravel_index(cell, (len(angles_rad), *ACTION_GRID.shape)))
    return Action(
        float(ACTION_GRID.centres_m[column]),
        float(ACTION_GRID.centres_m[row]),
        angles_rad[direction],
    )


def outright_refusal(guard: Guard, angles_rad: Sequence[float]) -> Verdict | None:
    """Why no action on the guard's target is worth considering, if that is so."""
    if reason := refusal_in_doubt(guard):
        return Verdict(Status.NO_SAFE_ACTION, reason)
    if not any(_can_reach_a_wall(guard.scene, each) for each in _in_and_between(angles_rad)):
        return Verdict(Status.NO_WALL, _where_walls_are(guard.scene, angles_rad))
    return None


def choose(
    guard: Guard,
    values: Values,
    angles_rad: Sequence[float],
    past: Past,
    wanted: int,
    reach: Reach | None,
) -> Verdict:
    """Up to `wanted` distinct safe actions on the guard's target, or the reason for none."""
    if verdict := outright_refusal(guard, angles_rad):
        return verdict

    if past.misses >= MAX_MISSES:
        reason = f"The object has resisted {past.misses} shovels. Turn it, or take it by hand."
        return Verdict(Status.NO_SAFE_ACTION, reason)

    q = values.q * on_action_grid(guard.target.mask)
    if not q.any():
        reason = "The object lies too far outside the workspace to get a finger behind it."
        return Verdict(Status.NO_SAFE_ACTION, reason)
    for action in past.tried:
        _strike_out(q, angles_rad, action, DISTINCT_M)
    room, travel_z_m = has_room_to_land(guard, angles_rad), _lift_m(guard)
    choices: list[Choice] = []
    rejected: list[tuple[Choice, str]] = []
    hopeless = False
    # Q means nothing where the fingertip cannot land, so those cells are dropped unswept. If no
    # others remain, the guard is let explain why.
    if (q * room).max() > LEAST_Q:
        q *= room
    while keeps_trying(choices, rejected, wanted):
        cell = int(q.argmax())
        if q.flat[cell] <= (max(LEAST_Q, ALTERNATIVE_SHARE * choices[0].q) if choices else 0):
            break
        choice = _choice_at(cell, guard, values, angles_rad, past, travel_z_m)
        action = choice.action
        if objection := objection_to(choice, guard, reach):
            rejected.append((choice, objection))
            q *= room
            _strike_out(q, angles_rad, action, 0.0 if len(rejected) < MAX_REFUSALS // 3 else 0.015)
        elif hopeless := choice.q < LEAST_Q:
            break
        else:
            choices.append(choice)
            _strike_out(q, angles_rad, action, DISTINCT_M)

    shown = tuple(rejected[:MAX_REJECTED_SHOWN])
    if choices:
        return Verdict(Status.OK, choices=tuple(choices), rejected=shown)
    if rejected and not (hopeless and rejected[0][0].q < LEAST_Q):
        return Verdict(
            Status.NO_SAFE_ACTION,
            f"No promising action is safe. With the best, {rejected[0][1]}.",
            rejected=shown,
        )
    if past.tried:
        return Verdict(
            Status.NO_SAFE_ACTION,
            "Every promising action has been tried. Move the object, or allow other directions.",
        )
    return Verdict(
        Status.NO_WALL,
        "Nothing in the allowed directions looks able to hold the object while it is shovelled.",
    )


def insist(
    guard: Guard,
    values: Values,
    angles_rad: Sequence[float],
    past: Past,
    asked: Action,
    reach: Reach | None,
    otherwise: Verdict,
) -> Verdict:
    """The caller's own action if it is safe, however it scores, with the planner's behind it."""
    direction = np.cos(np.subtract(angles_rad, asked.angle_rad)).argmax()
    column, row = np.rint(ACTION_GRID.to_index(asked.point_m)).astype(int)
    if not 0 <= min(row, column) <= max(row, column) < ACTION_GRID.cells:
        return Verdict(Status.NO_SAFE_ACTION, "That point is outside the workspace.")
    cell = int(np.ravel_multi_index((direction, row, column), values.q.shape))
    choice = _choice_at(cell, guard, values, angles_rad, past, _lift_m(guard))
    if objection := objection_to(choice, guard, reach):
        reason = f"The guard refuses that action: {objection}."
        return Verdict(Status.NO_SAFE_ACTION, reason, rejected=((choice, objection),))
    others = (other for other in otherwise.choices if other.action != choice.action)
    return Verdict(Status.OK, choices=(choice, *others), rejected=otherwise.rejected)


def _lift_m(guard: Guard) -> float:
    return travel_height_m(guard, hang_m(guard.target, guard.scene.site.tool))


def _choice_at(
    cell: int,
    guard: Guard,
    values: Values,
    angles_rad: Sequence[float],
    past: Past,
    travel_z_m: float,
) -> Choice:
    action = action_at(angles_rad, cell)
    motion = shovel_and_grasp(action, guard.scene.site, travel_z_m)
    chance, trust = float(values.grasp.flat[cell]), CHANCE_AFTER_A_MISS**past.misses
    q, angle_deg = float(values.q.flat[cell]), round(math.degrees(action.angle_rad), 10)
    return Choice(action, angle_deg, q, motion, trust * chance, chance >= 0.5)


def _strike_out(q: Field, angles_rad: Sequence[float], action: Action, within_m: float) -> None:
    centres_m = ACTION_GRID.centres_m
    near = np.hypot(centres_m - action.x_m, centres_m[:, None] - action.y_m) <= within_m + 1e-6
    for direction, angle_rad in enumerate(angles_rad):
        if math.cos(angle_rad - action.angle_rad) > math.cos(SAME_DIRECTION_RAD):
            q[direction][near] = 0


def _in_and_between(angles_rad: Sequence[float]) -> Iterator[float]:
    """Pushes in two neighbouring directions can also take an object half-way between them."""
    yield from angles_rad
    for one, other in combinations(angles_rad, 2):
        if abs(apart := math.remainder(other - one, math.tau)) <= NEIGHBOURING_RAD:
            yield one + apart / 2


def _can_reach_a_wall(scene: Scene, angle_rad: float) -> bool:
    direction = heading(angle_rad)[:2]
    gap_m = scene.gap_m(direction)
    return math.isfinite(gap_m) and not scene.table_ends_within(direction, gap_m)


def _where_walls_are(scene: Scene, allowed_rad: Sequence[float]) -> str:
    if any(math.isfinite(scene.gap_m(heading(angle_rad)[:2])) for angle_rad in allowed_rad):
        return "The table ends between the object and the wall. Put a wall on the table."
    if scene.target is None or not any(
        _can_reach_a_wall(scene, math.radians(angle_deg)) for angle_deg in range(0, 360, 15)
    ):
        return "There is no wall to push the object against. Put one near it, at least 5 mm high."
    bearing_rad = scene.wall_bearing_rad(scene.target.centre_m, cells=20)
    bearing_deg = 5 * round(math.degrees(bearing_rad) / 5) % 360
    return f"The nearest wall is at about {bearing_deg}°, outside the allowed directions."
