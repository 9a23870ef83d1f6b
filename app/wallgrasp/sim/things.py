"""Random things to put on a table."""

import math

import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import ArrayLike

from wallgrasp.geometry.arrays import Vector
from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.geometry.outlines import turned
from wallgrasp.geometry.poses import heading
from wallgrasp.sim.layout import ROUND, SQUARE, FlatObject, Solid

CENTRE_M = np.full(2, WORKSPACE_M / 2)
HOUSEHOLD = {
    "carton": 0.27,
    "can": 0.17,
    "small": 0.13,
    "rolled": 0.08,
    "lump": 0.1,
    "bowl": 0.07,
    "utensil": 0.1,
    "leaning": 0.08,
}
"""Kinds of clutter, and their shares."""


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def paper_box(rng: Generator) -> FlatObject:
    """The paper's 15 × 15 × 3 cm box, about the origin."""
    return FlatObject(turned(0.15 * SQUARE, rng.uniform(0, math.tau)), height_m=0.03)


def any_flat(rng: Generator, *, boxes_only: bool, longest_m: float = 0.28) -> FlatObject:
    """Any object in the product's range, about the origin."""
    length_m = rng.uniform(0.08, longest_m)
    width_m = rng.uniform(max(0.08, 0.4 * length_m), length_m)
    kind = "box" if boxes_only else rng.choice(["box", "round", "irregular"], p=[0.7, 0.15, 0.15])
    if kind == "box":
        outline_m = SQUARE * (length_m, width_m)
    elif kind == "round":
        outline_m = ROUND * (length_m, rng.choice([length_m, width_m]))
    else:
        corners = ROUND[::3] + rng.normal(0, 0.06, (8, 2))
        hull = shapely.get_coordinates(shapely.MultiPoint(corners).convex_hull)[:-1]
        outline_m = (
            (hull - hull.mean(axis=0)) / np.ptp(hull, axis=0) * np.maximum((length_m, width_m), 0.1)
        )
    return FlatObject(
        turned(outline_m, rng.uniform(0, math.tau)),
        height_m=rng.uniform(0.01, 0.06),
        mass_kg=log_uniform(rng, 0.05, 1.0),
        friction=rng.uniform(0.2, 0.7),
        edge_gap_m=rng.uniform(0.0015, 0.003),
    )


def upright(
    at_m: ArrayLike, size_m: tuple[float, float, float], yaw_rad: float, base_m: float = 0.0
) -> Solid:
    x_m, y_m = np.asarray(at_m)
    return Solid("box", (x_m, y_m, base_m + size_m[2] / 2), size_m, yaw_rad)


def wall(
    facing_rad: float, distance_m: float, size_m: tuple[float, float, float], aside_m: float = 0.0
) -> Solid:
    """A wall that a push along `facing_rad` meets squarely.

    Its face is `distance_m` past the workspace's centre. Its size is thickness, length and height.
    """
    ahead, left = heading(facing_rad)[:2], heading(facing_rad + math.pi / 2)[:2]
    return upright(
        CENTRE_M + (distance_m + size_m[0] / 2) * ahead + aside_m * left, size_m, facing_rad
    )


def household(rng: Generator, at_m: Vector, base_m: float = 0.0) -> list[Solid]:
    """An everyday thing that is not for this tool to pick, standing on a surface at `base_m`."""
    uniform, yaw_rad = rng.uniform, rng.uniform(0, math.tau)
    x_m, y_m = at_m
    match rng.choice(list(HOUSEHOLD), p=list(HOUSEHOLD.values())):
        case "carton":
            size_m = uniform(0.03, 0.2), uniform(0.06, 0.28), log_uniform(rng, 0.072, 0.3)
            return [upright(at_m, size_m, yaw_rad, base_m)]
        case "can":
            across_m, height_m = log_uniform(rng, 0.03, 0.2), log_uniform(rng, 0.072, 0.28)
            return [
                Solid("cylinder", (x_m, y_m, base_m + height_m / 2), (across_m, across_m, height_m))
            ]
        case "small":
            size_m = uniform(0.015, 0.062), uniform(0.02, 0.2), uniform(0.01, 0.07)
            return [upright(at_m, size_m, yaw_rad, base_m)]
        case "rolled":
            across_m = uniform(0.02, 0.16)
            size_m = across_m, across_m, uniform(0.05, 0.25)
            return [
                Solid("cylinder", (x_m, y_m, base_m + across_m / 2), size_m, yaw_rad, math.pi / 2)
            ]
        case "lump":
            size_m = uniform(0.04, 0.2), uniform(0.04, 0.15), uniform(0.04, 0.12)
            return [Solid("ellipsoid", (x_m, y_m, base_m + size_m[2] * 0.35), size_m, yaw_rad)]
        case "bowl":
            return _bowl(at_m, uniform(0.035, 0.1), uniform(0.045, 0.1), uniform(0, 0.6), base_m)
        case "utensil":
            return [
                upright(
                    at_m,
                    (uniform(0.006, 0.025), uniform(0.1, 0.25), uniform(0.006, 0.02)),
                    yaw_rad + turn,
                    base_m,
                )
                for turn in uniform(0, 0.6, rng.integers(1, 3))
            ]
        case _:
            return [leaning(rng, at_m, base_m)]


def leaning(rng: Generator, at_m: Vector, base_m: float = 0.0) -> Solid:
    """A flat box propped up on one edge."""
    size_m = rng.uniform(0.1, 0.25), rng.uniform(0.08, 0.2), rng.uniform(0.01, 0.06)
    pitch_rad = rng.uniform(0.3, 1.2)
    z_m = base_m + (size_m[0] * math.sin(pitch_rad) + size_m[2] * math.cos(pitch_rad)) / 2
    return Solid("box", (at_m[0], at_m[1], z_m), size_m, rng.uniform(0, math.tau), pitch_rad)


def post_or_rail(rng: Generator, at_m: Vector) -> Solid:
    if rng.random() < 0.5:
        across_m, height_m = rng.uniform(0.015, 0.04), rng.uniform(0.04, 0.2)
        return Solid("cylinder", (at_m[0], at_m[1], height_m / 2), (across_m, across_m, height_m))
    size_m = rng.uniform(0.015, 0.03), rng.uniform(0.08, 0.16), rng.uniform(0.01, 0.05)
    return upright(at_m, size_m, rng.uniform(0, math.tau))


def _bowl(
    at_m: Vector, radius_m: float, height_m: float, flare_rad: float, base_m: float
) -> list[Solid]:
    staves, z_m = 10, base_m + height_m / 2
    size_m = 0.006, 1.25 * math.tau * radius_m / staves, height_m / math.cos(flare_rad)
    foot_m = 2 * radius_m - height_m * math.tan(flare_rad)
    sides = [
        Solid(
            "box",
            (at_m[0] + radius_m * math.cos(a), at_m[1] + radius_m * math.sin(a), z_m),
            size_m,
            a,
            flare_rad,
        )
        for a in np.arange(staves) * math.tau / staves
    ]
    across_m = max(foot_m, 0.01)
    return [
        *sides,
        Solid("cylinder", (at_m[0], at_m[1], base_m + 0.005), (across_m, across_m, 0.01)),
    ]


def stack(rng: Generator, at_m: Vector) -> list[Solid]:
    """A flat box that would be a target but for what rests on it."""
    length_m, height_m = rng.uniform(0.12, 0.3), rng.uniform(0.01, 0.06)
    width_m, yaw_rad = rng.uniform(0.55, 1) * length_m, rng.uniform(0, math.tau)
    spot_m = at_m + turned(rng.uniform(-0.36, 0.36, 2) * (length_m, width_m), yaw_rad)
    if rng.random() < 0.4:
        size_m = (
            rng.uniform(0.5, 0.95) * length_m,
            rng.uniform(0.5, 0.9) * width_m,
            rng.uniform(0.012, 0.07),
        )
        load = [upright((spot_m + at_m) / 2, size_m, yaw_rad + rng.normal(0, 0.5), height_m)]
    else:
        load = household(rng, spot_m, height_m)
    return [upright(at_m, (length_m, width_m, height_m), yaw_rad), *load]
