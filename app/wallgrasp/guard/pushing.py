"""Where a push takes the target, and whether it may go there."""

import numpy as np

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.grid import WORKSPACE_M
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


def swept_m(target: Target, action: Action, distance_m: float) -> Outline:
    """The ground that the target covers as it slides."""
    return masks.hull(
        np.vstack([target.outline_m, target.outline_m + distance_m * action.direction])
    )


def push_objection(obstacles: Obstacles, target: Target, action: Action) -> str | None:
    scene, direction = obstacles.scene, action.direction
    if not masks.covers(target.mask, action.point_m):
        return "the action point is not on the target"
    (free_m,) = distances_behind(action.start_m[None], target.outline_m, -direction)
    pushed_m, gap_m = STROKE_M - min(free_m, STROKE_M), scene.gap_m(direction)
    distance_m = min(pushed_m, gap_m + SLIP_M)
    centre_m = target.centre_m + min(pushed_m, gap_m) * direction

    if scene.site.keep_out_m:
        path = masks.grown(masks.inside(swept_m(target, action, distance_m)), SIDE_MARGIN_M)
        if (path & obstacles.keep_out).any():
            return "the target would be pushed into a keep-out zone"
    if scene.map.void.any() and masks.covers(masks.grown(scene.map.void, EDGE_MARGIN_M), centre_m):
        return "the target would be pushed off the table"
    if gap_m > pushed_m and np.abs(centre_m - WORKSPACE_M / 2).max() > WORKSPACE_M / 2 + REACH_M:
        return "the target would be pushed out of reach"
    if scene.site.fixtures is not None:
        listed = masks.grown(
            masks.inside_any(fixture.outline_m for fixture in scene.site.fixtures), SLIP_M
        )
        unlisted = obstacles.others & (scene.map.raised | scene.standing) & ~listed
        if scene.gap_m(direction, masks.points_m(unlisted)) < min(pushed_m, gap_m):
            return "the target would be pushed against something that is not a listed fixture"
    return None
