"""Scenes in which an object can be grasped only after it has been poked somewhere else."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wallgrasp.geometry.arrays import Vector
from wallgrasp.geometry.poses import heading
from wallgrasp.sim import things
from wallgrasp.sim.layout import FlatObject, Layout, Solid
from wallgrasp.sim.things import CENTRE_M


def beyond_the_wall(rng: Generator) -> Layout:
    """A short wall near the middle, with the object on the side that every push leaves."""
    facing_rad, thickness_m = rng.uniform(0, math.pi / 2), rng.uniform(0.02, 0.03)
    size_m = thickness_m, rng.uniform(0.12, 0.18), rng.uniform(0.015, 0.04)
    distance_m = rng.uniform(-0.02, 0.03)
    flat, ahead, left = _small_box(rng), *_axes(facing_rad)
    along_m = distance_m + thickness_m + rng.uniform(0.005, 0.04) - (flat.outline_m @ ahead).min()
    at_m = CENTRE_M + along_m * ahead + rng.uniform(-0.08, 0.08) * left
    return _of(flat, at_m, [things.wall(facing_rad, distance_m, size_m)])


def behind_posts(rng: Generator) -> Layout:
    """An object before a long wall, with a post where the tool would be for each default push."""
    facing_rad, distance_m = math.radians(rng.uniform(30, 60)), rng.uniform(0.09, 0.13)
    wall = things.wall(facing_rad, distance_m, (0.03, 0.5, rng.uniform(0.015, 0.05)))
    flat, ahead, left = _small_box(rng), *_axes(facing_rad)
    along_m = distance_m - rng.uniform(0.005, 0.03) - (flat.outline_m @ ahead).max()
    at_m, posts = CENTRE_M + along_m * ahead + rng.uniform(-0.03, 0.03) * left, []
    for push in (heading(angle_rad)[:2] for angle_rad in np.radians([0, 45, 90])):
        x_m, y_m = at_m + ((flat.outline_m @ push).min() - rng.uniform(0.09, 0.12)) * push
        across_m, height_m = rng.uniform(0.02, 0.035), rng.uniform(0.04, 0.08)
        posts.append(Solid("cylinder", (x_m, y_m, height_m / 2), (across_m, across_m, height_m)))
    return _of(flat, at_m, [wall, *posts])


KINDS: tuple[Callable[[Generator], Layout], ...] = beyond_the_wall, behind_posts


def _small_box(rng: Generator) -> FlatObject:
    """A larger one would have no room to go round anything within the workspace."""
    return things.any_flat(rng, boxes_only=True, longest_m=0.13)


def _axes(facing_rad: float) -> tuple[Vector, Vector]:
    return heading(facing_rad)[:2], heading(facing_rad + math.pi / 2)[:2]


def _of(flat: FlatObject, at_m: Vector, solids: list[Solid]) -> Layout:
    return Layout((replace(flat, outline_m=flat.outline_m + at_m),), tuple(solids), np.eye(4))
