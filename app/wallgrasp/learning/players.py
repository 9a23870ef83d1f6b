"""The policies that an evaluation compares: the planner, and two baselines that know the truth."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely

from wallgrasp.geometry.arrays import Vector
from wallgrasp.geometry.grid import ACTION_GRID, WORKSPACE_M
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.poses import heading
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG, STROKE_M, Action, shovel_and_grasp
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.episode import CLEAR_HEIGHT_M, Episode
from wallgrasp.wire.options import Options

Player = Callable[[Episode], tuple[Action, Motion] | str]
"""Gives the next action with its Motion, or the reason for making none."""

_ANGLES_RAD = np.radians(DEFAULT_ANGLES_DEG)
LANDING_GAP_M = 0.015


def planner_player(planner: Planner, *, use_color: bool) -> Player:
    """Sees only the camera's frame, and acts through the guard."""

    def play(episode: Episode) -> tuple[Action, Motion] | str:
        frame = episode.camera.capture()
        frame = frame if use_color else replace(frame, color=None)
        decision = planner.decide(frame, Options(), episode.site, alternatives=0)
        if not decision.choices:
            return f"{decision.status}: {decision.reason}"
        return decision.choices[0].action, decision.choices[0].motion

    return play


def random_on_object(episode: Episode) -> tuple[Action, Motion] | str:
    """The paper's baseline: any cell on the object, in any direction."""
    x_m, y_m = (axis.ravel() for axis in np.meshgrid(ACTION_GRID.centres_m, ACTION_GRID.centres_m))
    objects = shapely.union_all([shapely.Polygon(outline_m) for outline_m in episode.outlines_m()])
    (cells,) = np.nonzero(shapely.contains_xy(objects, x_m, y_m))
    if not len(cells):
        return "no object is in the workspace"
    rng = np.random.default_rng([episode.world.layout.seed, round(1000 * episode.world.data.time)])
    cell = rng.choice(cells)
    return _unguarded(episode, np.array([x_m[cell], y_m[cell]]), rng.choice(_ANGLES_RAD))


def scripted(episode: Episode) -> tuple[Action, Motion] | str:
    """Push through the object's centre, in the direction nearest to that of the nearest wall."""
    outlines_m, solids = episode.outlines_m(), episode.world.layout.solids
    if not outlines_m or not solids:
        return "there is no object, or no wall"
    shape = shapely.Polygon(outlines_m[0])
    wall = min((shapely.Polygon(solid.footprint_m) for solid in solids), key=shape.distance)
    centre_m, contact_m = shapely.get_coordinates(shapely.shortest_line(shape.centroid, wall))
    x_m, y_m = contact_m - centre_m
    angle_rad = _ANGLES_RAD[np.cos(_ANGLES_RAD - math.atan2(y_m, x_m)).argmax()]
    direction = heading(angle_rad)[:2]
    lane = shapely.LineString([centre_m - direction, centre_m]).buffer(
        episode.site.tool.finger_width_m / 2
    )
    edge_m = ((shapely.get_coordinates(lane.intersection(shape)) - centre_m) @ direction).min()
    point_m = centre_m + (edge_m + STROKE_M - LANDING_GAP_M) * direction
    return _unguarded(episode, point_m.clip(0, WORKSPACE_M), angle_rad)


def _unguarded(episode: Episode, point_m: Vector, angle_rad: float) -> tuple[Action, Motion]:
    action = Action(point_m[0], point_m[1], angle_rad)
    return action, shovel_and_grasp(action, episode.site, CLEAR_HEIGHT_M)


BASELINES: dict[str, Player] = {"scripted": scripted, "random": random_on_object}
