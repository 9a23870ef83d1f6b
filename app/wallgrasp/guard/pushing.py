"""Where a push takes the target, and whether it may go there."""

import numpy as np

from wallgrasp.geometry.arrays import Outline, Vector
from wallgrasp.geometry.grid import outside_by_m
from wallgrasp.geometry.outlines import turned
from wallgrasp.geometry.poke import Poke
from wallgrasp.geometry.poses import left_of
from wallgrasp.geometry.sag import STROKE_M, Action
from wallgrasp.guard.obstacles import SIDE_MARGIN_M, Obstacles
from wallgrasp.perception import masks
from wallgrasp.perception.scene import distances_behind
from wallgrasp.perception.target import Target

SLIP_M = 0.02
"""How much further an object may go after it first touches a wall at a slant."""
EDGE_MARGIN_M = 0.03
"""The target's centre stays this far from the table's edge."""
REACH_M = 0.03
"""With its centre further than this outside the workspace, no action gets a good hold on it."""
LEAST_MET_CELLS = 4
"""Less than a square centimetre in a poked target's way is the camera's noise."""
OUT_OF_REACH = "the target would be pushed out of reach"


def swept_m(target: Target, action: Action, distance_m: float) -> Outline:
    """The ground that the target covers as it slides."""
    return masks.hull(
        np.vstack([target.outline_m, target.outline_m + distance_m * action.direction])
    )


def is_in_reach(centre_m: Vector) -> bool:
    return bool(outside_by_m(centre_m) <= REACH_M)


def push_objection(obstacles: Obstacles, target: Target, action: Action) -> str | None:
    if isinstance(action, Poke):
        return _poke_objection(obstacles, target, action)
    scene, direction = obstacles.scene, action.direction
    if not masks.covers(target.mask, action.point_m):
        return "the action point is not on the target"
    (free_m,) = distances_behind(action.start_m[None], target.outline_m, -direction)
    pushed_m, gap_m = STROKE_M - min(free_m, STROKE_M), scene.gap_m(direction)
    distance_m = min(pushed_m, gap_m + SLIP_M)
    centre_m = target.centre_m + min(pushed_m, gap_m) * direction

    if objection := _straying(obstacles, swept_m(target, action, distance_m), centre_m):
        return objection
    if gap_m > pushed_m and not is_in_reach(centre_m):
        return OUT_OF_REACH
    if scene.site.fixtures is not None:
        listed = masks.grown(
            masks.inside_any(fixture.outline_m for fixture in scene.site.fixtures), SLIP_M
        )
        unlisted = obstacles.things & ~listed
        if scene.gap_m(direction, masks.points_m(unlisted)) < min(pushed_m, gap_m):
            return "the target would be pushed against something that is not a listed fixture"
    return None


def poked_over_m(target: Target, poke: Poke) -> Outline:
    """The ground that the target may cover, swinging about the fingers either way as it goes."""
    lever = abs(float((target.centre_m - poke.touch_m) @ left_of(poke.direction))) / target.radius_m
    swing_rad, arms_m = (
        poke.push_m / target.radius_m * (0.3 + lever),
        target.outline_m - poke.touch_m,
    )
    ends_m = [turned(arms_m, share * swing_rad) + poke.point_m for share in (-1, -0.5, 0, 0.5, 1)]
    return masks.hull(np.vstack([target.outline_m, *ends_m]))


def _poke_objection(obstacles: Obstacles, target: Target, poke: Poke) -> str | None:
    centre_m = target.centre_m + poke.push_m * poke.direction
    if objection := _straying(obstacles, poked_over_m(target, poke), centre_m):
        return objection
    if not is_in_reach(centre_m) and is_in_reach(target.centre_m):
        return OUT_OF_REACH
    met = masks.inside(swept_m(target, poke, poke.push_m)) & obstacles.in_the_way & ~target.mask
    if np.count_nonzero(met) >= LEAST_MET_CELLS:
        unseen = not (met & obstacles.things).any()
        return f"the target would be pushed into {'unseen space' if unseen else 'an obstacle'}"
    return None


def _straying(obstacles: Obstacles, ground_m: Outline, centre_m: Vector) -> str | None:
    scene = obstacles.scene
    if (
        scene.site.keep_out_m
        and (masks.grown(masks.inside(ground_m), SIDE_MARGIN_M) & obstacles.keep_out).any()
    ):
        return "the target would be pushed into a keep-out zone"
    if scene.map.void.any() and masks.covers(masks.grown(scene.map.void, EDGE_MARGIN_M), centre_m):
        return "the target would be pushed off the table"
    return None
