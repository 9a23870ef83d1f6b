"""Finds a place to which pokes could bring an object, and at which it could then be grasped."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from wallgrasp.geometry.arrays import Mask, Vector
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.poses import heading, left_of
from wallgrasp.geometry.sag import STROKE_M
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.target import shadow_of
from wallgrasp.policy.decision import Goal
from wallgrasp.policy.poke.terrain import CELLS_M, Terrain, around_cells

LONGEST_WAY_M = 1.0
"""More than an episode's pokes cover, since a way through shadow is overstated and may open up."""
LEAST_WAY_M = 0.035
"""Any nearer, and the place is in effect where the object has just been refused."""
APART_M = 0.03
MOST_TRIED = 24
GOOD_Q = 0.96
BETTER_Q = 0.015
"""An imagined place must beat a seen one by this, since it will not turn out quite as imagined."""
WALL_WITHIN_M = np.arange(-0.01, 0.07, 0.01)
BACKED_M = 0.01
"""The wall reaches at least this far to either side of the object's middle."""


def place_to_grasp(
    guard: Guard, angles_rad: Sequence[float], shovel_q: Callable[[Guard], float], q_here: float
) -> Goal | None:
    """The nearest good one, or else the best. `shovel_q` values the shovel of a guard's target."""
    terrain = Terrain(guard)
    hopeful = terrain.free & _before_a_wall(guard, terrain, angles_rad)
    if not hopeful.any():
        return None
    ways_m = terrain.ways_from_here_m()
    ways_m[~hopeful | (np.linalg.norm(CELLS_M - terrain.centre_m, axis=-1) < LEAST_WAY_M)] = np.inf
    found, found_q = None, q_here + BETTER_Q
    for _ in range(MOST_TRIED):
        if ways_m.min() > LONGEST_WAY_M or (found and found_q >= GOOD_Q + BETTER_Q):
            break
        place_m = CELLS_M.reshape(-1, 2)[ways_m.argmin()]
        x_m, y_m = shift_m = place_m - terrain.centre_m
        imagined = _with_target_at(guard, terrain, shift_m)
        if (q := shovel_q(imagined)) > found_q:
            found_q, way = q, Displacement(float(x_m), float(y_m), 0.0)
            found = Goal(imagined.target.outline_m, way, to_grasp=True)
        ways_m[np.linalg.norm(CELLS_M - place_m, axis=-1) < APART_M] = np.inf
    return found


def _before_a_wall(guard: Guard, terrain: Terrain, angles_rad: Sequence[float]) -> Mask:
    """A quick sieve: a wall ahead of the object's middle, and room for the tool behind it."""
    tool, hopeful = guard.scene.site.tool, np.zeros_like(terrain.free)
    tops_m = terrain.tops_m
    tight = masks.grown(tops_m > 0, tool.finger_width_m / 2)
    cramped = masks.grown(tops_m > tool.table_clearance_m, tool.linkage_width_m / 2)
    for angle_rad in angles_rad:
        ahead = heading(angle_rad)[:2]
        rear_m, front_m = (terrain.rim_m @ ahead).min(), (terrain.rim_m @ ahead).max()

        meets = partial(_meets, ahead)
        hopeful |= (
            meets(guard.scene.walls, front_m + WALL_WITHIN_M, BACKED_M)
            & meets(guard.scene.walls, front_m + WALL_WITHIN_M, -BACKED_M)
            & ~meets(tight, rear_m - np.linspace(0, 0.04, 4))
            & ~meets(cramped, rear_m - np.linspace(0.04, STROKE_M + 0.02, 4))
        )
    return hopeful


def _meets(ahead: Vector, mask: Mask, along_m: Vector, aside_m: float = 0.0) -> Mask:
    """For each place, whether the mask lies at any of these distances ahead of it."""
    line_m = along_m[:, None] * ahead + aside_m * left_of(ahead)
    return np.asarray(around_cells(mask, line_m).any(axis=0))


def _with_target_at(guard: Guard, terrain: Terrain, shift_m: Vector) -> Guard:
    """The scene as it might look, with bare table where the target and its shadow are now."""
    scene, was = guard.scene, guard.target
    chart, left = scene.map, terrain.fringe & ~terrain.solid
    outline_m = was.outline_m + shift_m
    shadow = shadow_of(outline_m, was.height_m, chart.camera_m)
    extent = masks.grown(shadow, masks.EDGE_ERROR_M) & ~terrain.solid
    target = replace(was, outline_m=outline_m, mask=masks.inside(outline_m), extent=extent)
    chart = replace(
        chart,
        height_m=np.where(left, np.float32(0), chart.height_m),
        raised=chart.raised & ~left,
        unknown=chart.unknown & ~left,
        top_m=np.where(left, np.float32(0), chart.top_m),
    )
    return Guard(replace(scene, map=chart, target=target, standing=scene.standing & ~left), target)
