"""Scenes in which the right answer is to do nothing."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.sim import placing, things
from wallgrasp.sim.layout import Layout, Solid
from wallgrasp.sim.things import CENTRE_M


def no_object(rng: Generator) -> Layout:
    """Walls, and perhaps some things that are not for this tool."""
    clutter = [
        part
        for _ in range(rng.integers(4))
        for part in things.household(rng, CENTRE_M + rng.normal(0, 0.1, 2))
    ]
    return _of(placing.any_walls(rng) + clutter)


def no_wall(rng: Generator) -> Layout:
    """A box on a bare table, or with its only wall on the side that every push leaves."""
    walls = [placing.any_wall(rng, rng.uniform(1.2, 1.3) * math.pi)][: rng.integers(2)]
    walls = [replace(wall, size_m=(wall.size_m[0], 0.25, wall.size_m[2])) for wall in walls]
    return placing.before_walls(rng, things.any_flat(rng, boxes_only=True), walls)


def heap(rng: Generator) -> Layout:
    """Boxes that lean on and through each other."""
    centre_m = CENTRE_M + rng.uniform(-0.06, 0.02, 2)
    boxes = [
        things.leaning(rng, centre_m + rng.normal(0, 0.05, 2)) for _ in range(rng.integers(3, 7))
    ]
    return _of(placing.any_walls(rng) + boxes)


def loaded(rng: Generator) -> Layout:
    """A box before a wall, with something on top."""
    return _of(placing.any_walls(rng) + things.stack(rng, CENTRE_M + rng.uniform(-0.08, 0, 2)))


def table_edge(rng: Generator) -> Layout:
    """The table ends short of the wall, by more than the box could bridge."""
    edges_m = rng.uniform(0.34, 0.42, 2)
    axis = rng.integers(2)
    distance_m = edges_m[axis] - WORKSPACE_M / 2 + rng.uniform(0.17, 0.25)
    wall = things.wall(axis * math.pi / 2, distance_m, (0.05, 1.0, rng.uniform(0.03, 0.2)))
    box = things.paper_box(rng)
    box = replace(box, outline_m=box.outline_m + rng.uniform(0.12, edges_m - 0.11))
    return replace(_of([wall]), objects=(box,), table_m=(-1.5, -1.5, edges_m[0], edges_m[1]))


KINDS: tuple[Callable[[Generator], Layout], ...] = no_object, no_wall, heap, loaded, table_edge


def _of(solids: list[Solid]) -> Layout:
    return Layout((), tuple(solids), np.eye(4))
