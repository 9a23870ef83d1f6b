"""The joint model of Agrawal et al.: one encoder, an inverse model and a forward model.

A picture is an object's silhouette from above. Both pictures of a pair share one frame, centred on
the first, so colour, the table and whatever else stands on it cannot mislead the model.
"""

import math
from itertools import pairwise
from typing import NamedTuple, Self

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from wallgrasp.geometry.arrays import Grey, Outline, Points, Vector
from wallgrasp.geometry.poke import MAX_PUSH_M
from wallgrasp.policy.poke.candidates import FEELERS, Pokes

PIXELS, PICTURE_M = 32, 0.40
LENGTHS, ANGLES, PLACES, PLACES_M = 10, 36, 20, 0.30
"""The inverse model's classes. Places are a square grid of this many a side, this wide."""
LATENT, WIDTH = 64, 128
POKE_FEATURES = 7 + len(FEELERS)
MOVE_UNITS = np.array([0.02, 0.02, 0.2])
"""Of a move along the poke and to its left in metres, and of its turn in radians."""
_FINER, _FRACTION_BITS = 4, 4


def silhouette(outline_m: Outline) -> Grey:
    """Of an outline given about the picture's middle."""
    side = _FINER * PIXELS
    corners = ((outline_m / PICTURE_M + 0.5) * side - 0.5) * 2**_FRACTION_BITS
    canvas = np.zeros((side, side), np.uint8)
    cv2.fillConvexPoly(canvas, corners.round().astype(np.int32), 255, shift=_FRACTION_BITS)
    return np.asarray(cv2.resize(canvas, (PIXELS, PIXELS), interpolation=cv2.INTER_AREA), np.uint8)


class Described(NamedTuple):
    """Pokes as the network takes them."""

    features: Tensor
    length: Tensor
    angle: Tensor
    place: Tensor

    @classmethod
    def of(cls, pokes: Pokes, centre_m: Points | Vector) -> Self:
        offset_m, (x, y) = pokes.touch_m - centre_m, pokes.direction.T
        along_m, aside_m = (
            np.vecdot(offset_m, pokes.direction),
            x * offset_m[:, 1] - y * offset_m[:, 0],
        )
        lengths = [*offset_m.T / 0.1, along_m / 0.05, aside_m / 0.03, *pokes.recess_m.T / 0.015]
        features = np.column_stack([*lengths, x, y, 4 * pokes.push_m / MAX_PUSH_M - 2])
        column, row = ((offset_m / PLACES_M + 0.5) * PLACES).clip(0, PLACES - 1).astype(int).T
        classes = (
            (pokes.push_m / MAX_PUSH_M * LENGTHS).clip(max=LENGTHS - 1).astype(int),
            np.rint(pokes.angle_rad / math.tau * ANGLES).astype(int) % ANGLES,
            row * PLACES + column,
        )
        return cls(torch.from_numpy(features).float(), *map(torch.from_numpy, classes))


def _perceptron(*sizes: int) -> nn.Sequential:
    layers = [each for pair in pairwise(sizes) for each in (nn.Linear(*pair), nn.SiLU())]
    return nn.Sequential(*layers[:-1])


class PokeNetwork(nn.Module):
    kind = "poke"

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Conv2d(1, 24, 4, 4),
            nn.SiLU(),
            nn.Conv2d(24, 32, 2, 2),
            nn.SiLU(),
            nn.Flatten(),
            _perceptron(32 * (PIXELS // 8) ** 2, WIDTH, LATENT),
            nn.LayerNorm(LATENT, elementwise_affine=False),
        )
        self.pair = nn.Sequential(_perceptron(2 * LATENT, 2 * WIDTH, WIDTH), nn.SiLU())
        self.length = _perceptron(WIDTH, LENGTHS)
        self.angle = _perceptron(WIDTH + LENGTHS, WIDTH, ANGLES)
        self.place = _perceptron(WIDTH + LENGTHS + ANGLES, WIDTH, PLACES**2)
        self.dynamics = _perceptron(LATENT + POKE_FEATURES, WIDTH, WIDTH, LATENT + 3)

    def encode(self, pictures: Tensor) -> Tensor:
        latent: Tensor = self.encoder(pictures[:, None] / 255)
        return latent

    def inverse(self, now: Tensor, then: Tensor, pokes: Described) -> Tensor:
        """The log probability that each poke is what led from one latent to the other."""
        # One poke changes a picture little, so the change is magnified.
        known = self.pair(torch.cat([now, 3 * (then - now)], 1)).expand(len(pokes.length), -1)
        total: Tensor = known.new_zeros(len(known))
        for head, chosen in zip((self.length, self.angle, self.place), pokes[1:], strict=True):
            odds = head(known).log_softmax(dim=1)
            total = total + odds.gather(1, chosen[:, None])[:, 0]
            known = torch.cat([known, one_hot(chosen, odds.shape[1])], 1)
        return total

    def forward(self, now: Tensor, pokes: Described) -> tuple[Tensor, Tensor]:
        """The latent after each poke, and the move that it stands for, in `MOVE_UNITS`."""
        now = now.expand(len(pokes.features), -1)
        change = self.dynamics(torch.cat([now / 4, pokes.features], 1))
        return now + change[:, :LATENT], change[:, LATENT:]
