"""Goals for the poke skill: a scene, and the same scene with its object somewhere else."""

import math
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.geometry.outlines import Displacement, centroid_m, turned
from wallgrasp.sim import things
from wallgrasp.sim.layout import SQUARE, FlatObject, Layout
from wallgrasp.sim.rigs import cell_camera
from wallgrasp.wire.errors import InputError

DISTANCES_M = {"near": (0.03, 0.08), "far": (0.10, 0.20)}
MOST_TURN_RAD = 1.0
_ARC = [(0.5 * math.cos(a), math.sin(a) - 0.5) for a in np.linspace(0, math.pi, 11)]
SHAPES = {
    "box": SQUARE,
    "trapezium": [(-0.5, -0.5), (0.5, -0.5), (0.25, 0.5), (-0.25, 0.5)],
    "parallelogram": [(-0.5, -0.5), (0.25, -0.5), (0.5, 0.5), (-0.25, 0.5)],
    "hexagon": [(-0.3, -0.5), (0.3, -0.5), (0.5, 0), (0.3, 0.5), (-0.3, 0.5), (-0.5, 0)],
    "wedge": [(-0.5, -0.5), (0.5, -0.5), (0.5, -0.2), (-0.3, 0.5), (-0.5, 0.5)],
    "half disc": _ARC,
}
"""In a unit square. No training scene has any but the box, and none has a box of the same size."""


def lay_goal(reach: str, seed: int) -> tuple[Layout, Layout]:
    """`reach` is `near` or `far`. The seeds take the shapes in turn."""
    if reach not in DISTANCES_M:
        raise InputError(f"there are no {reach!r} goals; choose from {', '.join(DISTANCES_M)}")
    rng = np.random.default_rng([list(DISTANCES_M).index(reach), seed])
    flat = _unseen_shape(rng, list(SHAPES)[seed % len(SHAPES)])
    while True:
        distance_m, bearing_rad = rng.uniform(*DISTANCES_M[reach]), rng.uniform(0, math.tau)
        start_m = turned(flat.outline_m, rng.uniform(0, math.tau)) + rng.uniform(0, WORKSPACE_M, 2)
        slide_m = distance_m * math.cos(bearing_rad), distance_m * math.sin(bearing_rad)
        goal_m = Displacement(*slide_m, rng.uniform(-1, 1) * MOST_TURN_RAD).applied_to(start_m)
        if shapely.box(0, 0, WORKSPACE_M, WORKSPACE_M).contains(
            shapely.multipoints([*start_m, *goal_m])
        ):
            break
    scene = cell_camera(rng, Layout((), (), np.eye(4), printed=True, seed=int(rng.integers(2**62))))
    start, goal = (replace(scene, objects=(replace(flat, outline_m=m),)) for m in (start_m, goal_m))
    return start, goal


def _unseen_shape(rng: Generator, name: str) -> FlatObject:
    length_m = rng.uniform(0.11, 0.2)
    outline_m = np.array(SHAPES[name]) * (length_m, rng.uniform(0.09, 0.85 * length_m))
    flat = things.any_flat(rng, boxes_only=True)
    return replace(flat, outline_m=outline_m - centroid_m(outline_m))
