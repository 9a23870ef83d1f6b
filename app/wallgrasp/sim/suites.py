"""Seeded suites of scenes. A suite's name and a seed fix a scene completely."""

import math
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.sim import hopeless, placing, stuck, things
from wallgrasp.sim.layout import Contact, FlatObject, Layout
from wallgrasp.sim.rigs import any_camera, cell_camera, poor_camera
from wallgrasp.sim.things import CENTRE_M, log_uniform
from wallgrasp.wire.errors import InputError

EVALUATION_SEEDS = range(1_000_000)
"""For published figures only."""
VALIDATION_SEEDS = range(1_000_000, 2_000_000)
"""For learning curves, choosing weights and tuning."""
TRAINING_SEEDS = range(2_000_000, 2**62)
ALL_ROUND_DEG = tuple(22.5 * step for step in range(16))


def lay_out(suite: str, seed: int) -> Layout:
    if suite not in SUITES:
        raise InputError(f"there is no suite {suite!r}; choose from {', '.join(SUITES)}")
    if seed < 0:
        raise InputError(f"the seed is {seed}; it must be 0 or more")
    rng = np.random.default_rng([zlib.crc32(suite.encode()), seed])
    return replace(SUITES[suite](rng), seed=int(rng.integers(2**62)))


def _tall(rng: Generator) -> Layout:
    """The paper's training scenes: its box, and a wall 25 cm high and 5 cm thick."""
    walls = [placing.far_wall(rng, rng.uniform(0, math.pi / 2), 0.05, 0.25)]
    return cell_camera(rng, placing.before_walls(rng, things.paper_box(rng), walls))


def _low(rng: Generator) -> Layout:
    """The paper's test scenes: its box, and one or two walls 0.5 to 3 cm high."""
    walls = [
        placing.far_wall(rng, facing_rad, rng.uniform(0.02, 0.05), rng.uniform(0.005, 0.03))
        for facing_rad in placing.facings(rng)
    ]
    return cell_camera(rng, placing.before_walls(rng, things.paper_box(rng), walls))


def _varied(rng: Generator) -> Layout:
    """Boxes of any size, mass and friction in the product's range; walls of any height."""
    return cell_camera(rng, _any_box_and_walls(rng))


def _clutter(rng: Generator) -> Layout:
    """The paper's box and short walls, with posts and rails that block some approaches."""
    walls = [
        replace(wall, size_m=(wall.size_m[0], rng.uniform(0.12, 0.25), wall.size_m[2]))
        for wall in (
            placing.far_wall(rng, facing_rad, rng.uniform(0.02, 0.05), log_uniform(rng, 0.01, 0.1))
            for facing_rad in placing.facings(rng)
        )
    ]
    layout = placing.before_walls(rng, things.paper_box(rng), walls)
    blocks = [[things.post_or_rail(rng, rng.uniform(-0.05, 0.42, 2))] for _ in range(3)]
    return cell_camera(rng, placing.with_clutter(layout, blocks))


def _allround(rng: Generator) -> Layout:
    """As `varied`, with the walls on any side and 16 directions to push in."""
    turn_rad = rng.uniform(0, math.tau)
    walls = [placing.any_wall(rng, facing_rad + turn_rad) for facing_rad in placing.facings(rng)]
    layout = placing.before_walls(rng, things.any_flat(rng, boxes_only=True), walls)
    return cell_camera(rng, replace(_any_surfaces(rng, layout), angles_deg=ALL_ROUND_DEG))


def _shapes(rng: Generator) -> Layout:
    """Round and irregular objects too; some dark, some flush against a wall of their height."""
    flat, walls = things.any_flat(rng, boxes_only=False), placing.any_walls(rng)
    if rng.random() < 0.25:
        walls = [placing.far_wall(rng, walls[0].yaw_rad, rng.uniform(0.02, 0.05), flat.height_m)]
        layout = placing.before_walls(rng, placing.squared_up(flat, walls[0]), walls, 1.0)
    else:
        layout = placing.before_walls(rng, flat, walls)
    layout = cell_camera(rng, _any_surfaces(rng, layout))
    if rng.random() < 0.25:
        noise = replace(layout.noise, top_dropout=rng.uniform(0.3, 0.6))
        return replace(layout, dark=True, noise=noise)
    return layout


def _harsh(rng: Generator) -> Layout:
    """The scenes of `varied`, through a poor camera."""
    return poor_camera(rng, _any_box_and_walls(rng))


def _several(rng: Generator) -> Layout:
    """Two or three flat objects before the same walls."""
    walls = placing.any_walls(rng)
    objects: list[FlatObject] = []
    wanted, overhang_m = rng.integers(2, 4), 0.03
    while len(objects) < wanted:
        flat = things.any_flat(rng, boxes_only=False, longest_m=0.17)
        taken = [*map(placing.behind, walls), *(other.outline_m for other in objects)]
        if placed := placing.place(rng, flat, taken, overhang_m):
            objects.append(placed)
        else:
            overhang_m += 0.02
    return cell_camera(rng, _any_surfaces(rng, Layout(tuple(objects), tuple(walls), np.eye(4))))


def _refuse(rng: Generator) -> Layout:
    """No object, no wall, a heap, a load on top, or the table's edge in the way."""
    layout = hopeless.KINDS[rng.integers(len(hopeless.KINDS))](rng)
    return cell_camera(rng, _any_surfaces(rng, layout))


def _loaded(rng: Generator) -> Layout:
    """A box with something on top: the hardest kind of `refuse` scene, through either camera."""
    camera = cell_camera if rng.random() < 0.6 else any_camera
    return camera(rng, _any_surfaces(rng, hopeless.loaded(rng)))


def _tabletop(rng: Generator) -> Layout:
    """Everyday tables, seen by any camera. Many hold nothing to pick, or no wall."""
    walls = placing.any_walls(rng) if rng.random() < 0.65 else []
    if walls and rng.random() < 0.2:
        facing_rad = rng.uniform(0, math.pi / 2)
        backdrop = rng.uniform(0.1, 0.6), 1.5, log_uniform(rng, 0.005, 1.0)
        walls = [things.wall(facing_rad, rng.uniform(0.1, 0.25), backdrop)]

    objects: list[FlatObject] = []
    for _ in range(rng.choice(4, p=[0.15, 0.7, 0.12, 0.03])):
        taken = [*map(placing.behind, walls), *(flat.outline_m for flat in objects)]
        if flat := placing.place(rng, things.any_flat(rng, boxes_only=False), taken, 0.05):
            objects.append(flat)

    clutter = [
        (things.stack if rng.random() < 0.22 else things.household)(
            rng, CENTRE_M + rng.normal(0, 0.17, 2)
        )
        for _ in range(rng.choice([0, 1, 2, 4, 8, 24], p=[0.15, 0.2, 0.2, 0.2, 0.15, 0.1]))
    ]
    layout = placing.with_clutter(Layout(tuple(objects), tuple(walls), np.eye(4)), clutter)
    if rng.random() < 0.3:
        low_m, high_m = -rng.uniform(0.06, 0.5, 2), WORKSPACE_M + rng.uniform(0.06, 0.5, 2)
        layout = replace(layout, table_m=(low_m[0], low_m[1], high_m[0], high_m[1]))
    return any_camera(rng, replace(_any_surfaces(rng, layout), dark=rng.random() < 0.1))


def _bare(rng: Generator) -> Layout:
    """One object on a bare table: what the poke model is trained on."""
    layout = placing.before_walls(rng, things.any_flat(rng, boxes_only=False), [])
    return cell_camera(rng, _any_surfaces(rng, layout))


def _stuck(rng: Generator) -> Layout:
    """A box that lies beyond its wall, or behind posts: it must be poked somewhere first."""
    layout = stuck.KINDS[rng.integers(len(stuck.KINDS))](rng)
    return cell_camera(rng, _any_surfaces(rng, layout))


SUITES: dict[str, Callable[[Generator], Layout]] = {
    "low": _low,
    "tall": _tall,
    "varied": _varied,
    "clutter": _clutter,
    "allround": _allround,
    "shapes": _shapes,
    "harsh": _harsh,
    "several": _several,
    "refuse": _refuse,
    "loaded": _loaded,
    "tabletop": _tabletop,
    "bare": _bare,
    "stuck": _stuck,
}


def _any_box_and_walls(rng: Generator) -> Layout:
    walls = placing.any_walls(rng)
    return _any_surfaces(
        rng, placing.before_walls(rng, things.any_flat(rng, boxes_only=True), walls)
    )


def _any_surfaces(rng: Generator, layout: Layout) -> Layout:
    contact = Contact(rng.uniform(0.2, 0.45), rng.uniform(0.2, 0.8), rng.uniform(0.004, 0.01))
    return replace(layout, contact=contact, printed=True)
