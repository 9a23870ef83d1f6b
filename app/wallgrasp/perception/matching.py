"""Lays one convex outline over another: how far it must slide and turn, and how well it fits."""

import math
from typing import NamedTuple

import numpy as np

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.outlines import Displacement, centroid_m

STEPS = 180
RELUCTANCE_M = 0.001
"""The misfit that each radian of turn counts as, so that of equal fits the nearest is taken."""
NOISE_M = 0.0007

_TURNS_RAD = (np.arange(STEPS) * math.tau / STEPS + math.pi) % math.tau - math.pi
_DIRECTIONS = np.array([np.cos(_TURNS_RAD), np.sin(_TURNS_RAD)])


class Match(NamedTuple):
    displacement: Displacement
    misfit_m: float
    """The root mean square between the edges, once they are laid over each other."""
    turn_is_clear: bool
    """False where no turn at all fits about as well, as for a disc."""


def match(outline_m: Outline, onto_m: Outline, reluctance_m: float = RELUCTANCE_M) -> Match:
    """Compares how far each reaches from its centroid in every direction, at every turn."""
    from_m, to_m = centroid_m(outline_m), centroid_m(onto_m)
    one_m = ((outline_m - from_m) @ _DIRECTIONS).max(axis=0)
    other_m = ((onto_m - to_m) @ _DIRECTIONS).max(axis=0)
    spectra = np.fft.rfft([one_m - one_m.mean(), other_m - other_m.mean()])
    agreement = np.fft.irfft(spectra[0].conj() * spectra[1], STEPS) / STEPS
    squares_m2 = (one_m.var() + other_m.var() - 2 * agreement).clip(0)

    best = int((squares_m2 + (reluctance_m * _TURNS_RAD) ** 2).argmin())
    before, at, after = squares_m2.take([best - 1, best, best + 1], mode="wrap")
    between = np.clip((before - after) / max(2 * (before - 2 * at + after), 1e-12), -0.5, 0.5)
    x_m, y_m = (to_m - from_m).tolist()
    return Match(
        Displacement(x_m, y_m, float(_TURNS_RAD[best] + between * math.tau / STEPS)),
        math.sqrt(at + (one_m.mean() - other_m.mean()) ** 2),
        bool(squares_m2[0] > 1.5 * at + NOISE_M**2),
    )
