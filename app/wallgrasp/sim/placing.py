"""Puts walls and objects on the table, clear of each other."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.geometry.outlines import turned
from wallgrasp.sim import things
from wallgrasp.sim.layout import FlatObject, Layout, Solid
from wallgrasp.sim.things import log_uniform

TOUCHING_SHARE = 0.2


def facings(rng: Generator) -> list[float]:
    """One wall across the far corner, or two that make a corner of their own."""
    if rng.random() < 0.5:
        return [rng.uniform(0, math.pi / 2)]
    return [rng.uniform(0, math.pi / 6), rng.uniform(math.pi / 3, math.pi / 2)]


def far_wall(rng: Generator, facing_rad: float, thickness_m: float, height_m: float) -> Solid:
    size_m = thickness_m, rng.uniform(0.3, 0.45), height_m
    return things.wall(facing_rad, rng.uniform(0.10, 0.18), size_m, rng.uniform(-0.03, 0.03))


def any_wall(rng: Generator, facing_rad: float) -> Solid:
    size_m = rng.uniform(0.01, 0.06), rng.uniform(0.25, 0.6), log_uniform(rng, 0.005, 0.3)
    return things.wall(facing_rad, rng.uniform(0.10, 0.22), size_m, rng.uniform(-0.04, 0.04))


def any_walls(rng: Generator) -> list[Solid]:
    return [any_wall(rng, facing_rad) for facing_rad in facings(rng)]


def behind(wall: Solid) -> Outline:
    """The wall and all that lies past its face."""
    offset_m = turned(np.array([1 - wall.size_m[0] / 2, 0]), wall.yaw_rad)
    return things.upright(wall.centre_m[:2] + offset_m, (2, 4, 1), wall.yaw_rad).footprint_m


def place(
    rng: Generator,
    flat: FlatObject,
    taken: Sequence[Outline],
    overhang_m: float,
    touching_share: float = TOUCHING_SHARE,
) -> FlatObject | None:
    """The object at a free place in the workspace, at times slid up to its nearest neighbour."""
    others = shapely.union_all([shapely.Polygon(outline_m) for outline_m in taken])
    low_m = -overhang_m - flat.outline_m.min(axis=0)
    high_m = WORKSPACE_M + overhang_m - flat.outline_m.max(axis=0)
    for _ in range(60):
        outline_m = flat.outline_m + rng.uniform(np.minimum(low_m, high_m), high_m)
        shape = shapely.Polygon(outline_m)
        if others.is_empty:
            return replace(flat, outline_m=outline_m)
        if (gap_m := shape.distance(others)) > 0.001:
            if rng.random() < touching_share:
                start_m, end_m = shapely.get_coordinates(shapely.shortest_line(shape, others))
                outline_m += (end_m - start_m) * (1 - 0.001 / gap_m)
            return replace(flat, outline_m=outline_m)
    return None


def before_walls(
    rng: Generator, flat: FlatObject, walls: list[Solid], touching_share: float = TOUCHING_SHARE
) -> Layout:
    """A scene of one object on the near side of its walls, as yet without a camera."""
    taken, overhang_m = [behind(wall) for wall in walls], 0.0
    # A large object in a tight corner has to stick out of the workspace.
    while (placed := place(rng, flat, taken, overhang_m, touching_share)) is None:
        overhang_m += 0.02
    return Layout((placed,), tuple(walls), np.eye(4))


def squared_up(flat: FlatObject, wall: Solid) -> FlatObject:
    """The object turned so that its longest edge runs along the wall."""
    edges_m = np.roll(flat.outline_m, -1, axis=0) - flat.outline_m
    x_m, y_m = edges_m[np.hypot(*edges_m.T).argmax()]
    turn_rad = wall.yaw_rad + math.pi / 2 - math.atan2(y_m, x_m)
    return replace(flat, outline_m=turned(flat.outline_m, turn_rad))


def with_clutter(layout: Layout, clutter: Iterable[list[Solid]]) -> Layout:
    """The scene with those of the things that keep clear of its objects."""
    clear = shapely.MultiPolygon([shapely.Polygon(flat.outline_m) for flat in layout.objects])
    added = [
        part
        for thing in clutter
        if not any(clear.intersects(shapely.Polygon(part.footprint_m)) for part in thing)
        for part in thing
    ]
    return replace(layout, solids=(*layout.solids, *added))
