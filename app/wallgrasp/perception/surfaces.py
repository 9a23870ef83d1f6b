"""Finds planes at any slant among points. The same points always give the same planes."""

from dataclasses import dataclass

import numpy as np

from wallgrasp.geometry.arrays import Mask, Points, Vector

ON_SURFACE_M = 0.005
FLOOR_BELOW_M = 0.4
"""A surface with another less than this far beneath it is a thing on the table."""
_TRIPLES = np.random.default_rng(0).random((3, 512))


@dataclass(frozen=True, eq=False)
class Surface:
    normal: Vector
    """Of unit length, and toward the origin: the camera."""
    distance_m: float
    """From the origin."""

    def heights_m(self, points_m: Points) -> Vector:
        return points_m @ self.normal + self.distance_m

    def holds(self, points_m: Points, within_m: float = ON_SURFACE_M) -> Mask:
        return np.abs(self.heights_m(points_m)) < within_m


def largest_surface(points_m: Points, trials: int) -> Surface:
    """RANSAC, then least squares on the points near its plane."""
    a, b, c = points_m[(_TRIPLES[:, :trials] * len(points_m)).astype(int)]
    normals = np.cross(b - a, c - a)
    lengths = np.linalg.norm(normals, axis=1)
    normals /= lengths.clip(1e-12)[:, None]
    gaps_m = np.abs(normals @ points_m.T - np.sum(normals * a, axis=1)[:, None])
    # Scored by nearness and not by count, or a slant through a table and a low box would win.
    scores = (ON_SURFACE_M - gaps_m).clip(0).sum(axis=1) * (lengths > 1e-12)
    best = scores.argmax()
    return refined(Surface(normals[best], -normals[best] @ a[best]), points_m, 2)


def refined(surface: Surface, points_m: Points, rounds: int) -> Surface:
    """The weights fall smoothly with distance, so that rounding in the depth moves nothing."""
    for _ in range(rounds):
        heights = surface.heights_m(points_m) / (1.5 * ON_SURFACE_M)
        weights = (1 - heights**2).clip(0) ** 2 + 1e-15
        centre_m = weights @ points_m / weights.sum()
        about_m = points_m - centre_m
        normal = np.linalg.eigh((about_m.T * weights) @ about_m)[1][:, 0]
        normal = -normal if normal @ centre_m > 0 else normal
        surface = Surface(normal, float(-normal @ centre_m))
    return surface
