"""The joint model of Agrawal et al.: one encoder, an inverse model and a forward model."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from wallgrasp.policy.poke.inputs import ANGLES, LENGTHS, PIXELS, PLACES, POKE_FEATURES, Described

LATENT, WIDTH = 64, 128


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
        classes = map(torch.from_numpy, pokes[1:])
        for head, chosen in zip((self.length, self.angle, self.place), classes, strict=True):
            odds = head(known).log_softmax(dim=1)
            total = total + odds.gather(1, chosen[:, None])[:, 0]
            known = torch.cat([known, one_hot(chosen, odds.shape[1])], 1)
        return total

    def forward(self, now: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """The latent after each poke, and the move that it stands for, in `MOVE_UNITS`."""
        now = now.expand(features.shape[0], -1)
        change = self.dynamics(torch.cat([now / 4, features], 1))
        return now + change[:, :LATENT], change[:, LATENT:]

    def moves(self, picture: Tensor, features: Tensor) -> Tensor:
        return self.forward(self.encode(picture), features)[1]
