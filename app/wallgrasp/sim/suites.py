"""Seeded suites of scenes. A suite's name and a seed fix a scene completely."""

import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.sim import things
from wallgrasp.sim.layout import Contact, FlatObject, Layout, Solid
from wallgrasp.sim.rigs import any_camera, cell_camera
from wallgrasp.sim.things import CENTRE_M, log_uniform
from wallgrasp.wire.errors import InputError

EVALUATION_SEEDS = range(1_000_000)
"""For published figures only."""
VALIDATION_SEEDS = range(1_000_000, 2_000_000)
"""For learning curves, choosing weights and tuning."""
TRAINING_SEEDS = range(2_000_000, 2**62)


def lay_out(suite: str, seed: int) -> Layout:
    if suite not in SUITES:
        raise InputError(f"there is no suite {suite!r}; choose from {', '.join(SUITES)}")
    if seed < 0:
        raise InputError(f"the seed is {seed}; it must be 0 or more")
    rng = np.random.default_rng([zlib.crc32(suite.encode()), seed])
    return replace(SUITES[suite](rng), seed=int(rng.integers(2**62)))


def _tall(rng: Generator) -> Layout:
    """The paper's training scenes: its box, and a wall 25 cm high and 5 cm thick."""
    walls = [_far_wall(rng, rng.uniform(0, math.pi / 2), 0.05, 0.25)]
    return cell_camera(rng, _with_walls(rng, things.paper_box(rng), walls))


def _low(rng: Generator) -> Layout:
    """The paper's test scenes: its box, and one or two walls 0.5 to 3 cm high."""
    walls = [
        _far_wall(rng, facing_rad, rng.uniform(0.02, 0.05), rng.uniform(0.005, 0.03))
        for facing_rad in _facings(rng)
    ]
    return cell_camera(rng, _with_walls(rng, things.paper_box(rng), walls))


def _varied(rng: Generator) -> Layout:
    """Boxes of any size, mass and friction in the product's range; walls of any height."""
    walls = [_any_wall(rng, facing_rad) for facing_rad in _facings(rng)]
    layout = _with_walls(rng, things.any_flat(rng, boxes_only=True), walls)
    return cell_camera(rng, replace(layout, contact=_any_contact(rng), printed=True))


def _tabletop(rng: Generator) -> Layout:
    """Everyday tables, seen by any camera. Many hold nothing to pick, or no wall."""
    solids = (
        [_any_wall(rng, facing_rad) for facing_rad in _facings(rng)] if rng.random() < 0.65 else []
    )
    if solids and rng.random() < 0.2:
        facing_rad = rng.uniform(0, math.pi / 2)
        backdrop = rng.uniform(0.1, 0.6), 1.5, log_uniform(rng, 0.005, 1.0)
        solids = [things.wall(facing_rad, rng.uniform(0.1, 0.25), backdrop)]
    behind = [_behind(wall) for wall in solids]

    objects: list[FlatObject] = []
    for _ in range(rng.choice(4, p=[0.15, 0.7, 0.12, 0.03])):
        taken = [*behind, *(flat.outline_m for flat in objects)]
        if flat := _place(rng, things.any_flat(rng, boxes_only=False), taken, overhang_m=0.05):
            objects.append(flat)

    clear = shapely.MultiPolygon([shapely.Polygon(flat.outline_m) for flat in objects])
    for _ in range(rng.choice([0, 1, 2, 4, 8, 24], p=[0.15, 0.2, 0.2, 0.2, 0.15, 0.1])):
        make = things.stack if rng.random() < 0.22 else things.household
        thing = make(rng, CENTRE_M + rng.normal(0, 0.17, 2))
        if not any(clear.intersects(shapely.Polygon(part.footprint_m)) for part in thing):
            solids += thing

    layout = Layout(
        tuple(objects), tuple(solids), np.eye(4), contact=_any_contact(rng), printed=True
    )
    if rng.random() < 0.3:
        low_m, high_m = -rng.uniform(0.06, 0.5, 2), WORKSPACE_M + rng.uniform(0.06, 0.5, 2)
        layout = replace(layout, table_m=(low_m[0], low_m[1], high_m[0], high_m[1]))
    return any_camera(rng, layout)


SUITES: dict[str, Callable[[Generator], Layout]] = {
    "low": _low,
    "tall": _tall,
    "varied": _varied,
    "tabletop": _tabletop,
}


def _facings(rng: Generator) -> list[float]:
    """One wall across the far corner, or two that make a corner of their own."""
    if rng.random() < 0.5:
        return [rng.uniform(0, math.pi / 2)]
    return [rng.uniform(0, math.pi / 6), rng.uniform(math.pi / 3, math.pi / 2)]


def _far_wall(rng: Generator, facing_rad: float, thickness_m: float, height_m: float) -> Solid:
    size_m = thickness_m, rng.uniform(0.3, 0.45), height_m
    return things.wall(facing_rad, rng.uniform(0.10, 0.18), size_m, rng.uniform(-0.03, 0.03))


def _any_wall(rng: Generator, facing_rad: float) -> Solid:
    size_m = rng.uniform(0.01, 0.06), rng.uniform(0.25, 0.6), log_uniform(rng, 0.005, 0.3)
    return things.wall(facing_rad, rng.uniform(0.10, 0.22), size_m, rng.uniform(-0.04, 0.04))


def _any_contact(rng: Generator) -> Contact:
    return Contact(rng.uniform(0.2, 0.45), rng.uniform(0.2, 0.8), rng.uniform(0.004, 0.01))


def _behind(wall: Solid) -> Outline:
    """The wall and all that lies past its face."""
    return things.upright(
        np.array(wall.centre_m[:2])
        + things.turned(np.array([1 - wall.size_m[0] / 2, 0]), wall.yaw_rad),
        (2, 4, 1),
        wall.yaw_rad,
    ).footprint_m


def _place(
    rng: Generator, flat: FlatObject, taken: Sequence[Outline], overhang_m: float
) -> FlatObject | None:
    """The object at a free place in the workspace; one time in five, touching what is ahead."""
    others = shapely.union_all([shapely.Polygon(outline_m) for outline_m in taken])
    low_m = -overhang_m - flat.outline_m.min(axis=0)
    high_m = WORKSPACE_M + overhang_m - flat.outline_m.max(axis=0)
    for _ in range(60):
        outline_m = flat.outline_m + rng.uniform(np.minimum(low_m, high_m), high_m)
        shape = shapely.Polygon(outline_m)
        if others.is_empty:
            return replace(flat, outline_m=outline_m)
        if (gap_m := shape.distance(others)) > 0.001:
            if rng.random() < 0.2:
                start_m, end_m = shapely.get_coordinates(shapely.shortest_line(shape, others))
                outline_m += (end_m - start_m) * (1 - 0.001 / gap_m)
            return replace(flat, outline_m=outline_m)
    return None


def _with_walls(rng: Generator, flat: FlatObject, walls: list[Solid]) -> Layout:
    behind, overhang_m = [_behind(wall) for wall in walls], 0.0
    # A large object in a tight corner has to stick out of the workspace.
    while (placed := _place(rng, flat, behind, overhang_m)) is None:
        overhang_m += 0.02
    return Layout((placed,), tuple(walls), np.eye(4))
