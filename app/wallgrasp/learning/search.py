"""Tries actions in the physics itself, to find how few a scene needs, and whether any will do."""

from collections.abc import Iterator

import numpy as np
import shapely

from wallgrasp.geometry.arrays import Vector
from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.geometry.poses import heading
from wallgrasp.geometry.sag import LANDING_GAP_M, STROKE_M, Action, shovel_and_grasp
from wallgrasp.sim.episode import CLEAR_HEIGHT_M, Episode
from wallgrasp.sim.world import Moment

LANES_M = (0.0, 0.025, -0.025, 0.05, -0.05)
"""How far to the left of an object's centre the fingertip passes."""
DEPTH = 5
BEAM = 3
"""States carried from one depth to the next: those with an object nearest to something fixed."""


def longest_push(
    shape: shapely.Polygon, angle_rad: float, finger_width_m: float, aside_m: float = 0.0
) -> Action | None:
    """The action that lands just short of a shape, or None if its lane misses it."""
    ahead, left = heading(angle_rad)[:2], heading(angle_rad + np.pi / 2)[:2]
    through_m: Vector = shapely.get_coordinates(shape.centroid)[0] + aside_m * left
    lane = shapely.LineString([through_m - ahead, through_m + ahead]).buffer(finger_width_m / 2)
    if (crossing := lane.intersection(shape)).is_empty:
        return None
    edge_m = ((shapely.get_coordinates(crossing) - through_m) @ ahead).min()
    point_m = through_m + (edge_m + STROKE_M - LANDING_GAP_M) * ahead
    x_m, y_m = point_m.clip(0, WORKSPACE_M)
    return Action(x_m, y_m, angle_rad)


def shortest_solution(episode: Episode) -> list[Action] | None:
    """The fewest actions found that grasp with no collision. It leaves the scene as it was."""
    world = episode.world
    start, fixed = world.save(), shapely.union_all(episode.fixed_shapes())
    beam: list[tuple[list[Action], Moment]] = [([], start)]
    try:
        for _ in range(DEPTH):
            reached = []
            for path, moment in beam:
                world.restore(moment)
                for action in list(_candidates(episode)):
                    world.restore(moment)
                    motion = shovel_and_grasp(action, episode.site, CLEAR_HEIGHT_M)
                    outcome = episode.attempt(action, motion)
                    if outcome.collided:
                        continue
                    if outcome.grasped:
                        return [*path, action]
                    gap_m = min(fixed.distance(s.centroid) for s in episode.object_shapes())
                    reached.append((gap_m, [*path, action], world.save()))
            beam = [state[1:] for state in sorted(reached, key=lambda state: state[0])[:BEAM]]
        return None
    finally:
        world.restore(start)


def _candidates(episode: Episode) -> Iterator[Action]:
    width_m = episode.site.tool.finger_width_m
    for aside_m in LANES_M:
        for shape in episode.object_shapes():
            for angle_rad in np.radians(episode.world.layout.angles_deg):
                if action := longest_push(shape, angle_rad, width_m, aside_m):
                    yield action
