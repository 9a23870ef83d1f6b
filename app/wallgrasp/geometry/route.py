"""The poses that a Motion takes the tool through, if every push runs to its end."""

import math
from itertools import pairwise

import numpy as np

from wallgrasp.geometry.arrays import Transform
from wallgrasp.geometry.motion import Grip, Motion, Phase, Shut, Step, closing_stages
from wallgrasp.geometry.poses import between, shifted, turn_between
from wallgrasp.geometry.tool import Tool

TURN_RADIUS_M = 0.25
"""Turning counts as travel of a point this far from the tip."""

type Route = list[tuple[Phase, Transform]]
"""Poses in order, each with the phase that reaches it."""


def length_m(start: Transform, end: Transform) -> float:
    turn_rad = float(np.linalg.norm(turn_between(start, end)))
    return max(math.dist(start[:3, 3], end[:3, 3]), TURN_RADIUS_M * turn_rad)


def furthest(step: Step, start: Transform, tool: Tool) -> Transform:
    """Where a step leaves the tool if nothing ends it early."""
    if not isinstance(step, Grip):
        return step.destination(start)
    if not step.close or isinstance(step, Shut):
        return start
    return shifted(start, np.sum([retreat_m for retreat_m, _ in closing_stages(tool, start)], 0))


def routes(motion: Motion, start: Transform, tool: Tool, spacing_m: float) -> list[Route]:
    """One route an ending: its waypoints, and poses no more than `spacing_m` apart between."""
    endings = [ending for ending in (motion.if_held, motion.if_empty) if ending] or [()]
    return [_route((*motion.steps, *ending), start, tool, spacing_m) for ending in endings]


def _route(steps: tuple[Step, ...], start: Transform, tool: Tool, spacing_m: float) -> Route:
    corners = [start]
    for step in steps:
        corners.append(furthest(step, corners[-1], tool))
    route = [(steps[0].phase, start)] if steps else []
    for step, (before, after) in zip(steps, pairwise(corners), strict=True):
        pieces = math.ceil(length_m(before, after) / spacing_m - 1e-6)
        route += [(step.phase, between(before, after, k / pieces)) for k in range(1, pieces + 1)]
    return route
