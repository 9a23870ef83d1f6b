"""The joint model's update: L = L_inv + λ · L_fwd (Agrawal et al.)."""

from dataclasses import dataclass

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import l1_loss, smooth_l1_loss

from wallgrasp.learning.learner import Learner
from wallgrasp.learning.poke.experience import Experience
from wallgrasp.policy.networks.poke import PokeNetwork

BATCH_SIZE = 192
LATENT_SCALE, MOVE_SCALE = 10, 30
"""They make the forward loss about as large as the inverse, which sums three cross-entropies."""


@dataclass(frozen=True)
class Losses:
    inverse: float
    forward: float


class JointLearner(Learner[PokeNetwork, Losses]):
    def __init__(self, experience: Experience, forward_weight: float, rng: Generator) -> None:
        super().__init__(PokeNetwork())
        self._experience, self._forward_weight, self._rng = experience, forward_weight, rng

    def _loss(self) -> tuple[Tensor, Losses]:
        network, batch = self.network, self._experience.sample(BATCH_SIZE, self._rng)
        now, then = network.encode(batch.before), network.encode(batch.after)
        inverse = -network.inverse(now, then, batch.pokes).mean()

        # The inverse loss keeps the latents from shrinking to a point, where this would be zero.
        expected, moves = network(now, torch.from_numpy(batch.pokes.features))
        in_moves = smooth_l1_loss(moves, batch.moves, beta=0.2)
        forward = LATENT_SCALE * l1_loss(expected, then) + MOVE_SCALE * in_moves

        return inverse + self._forward_weight * forward, Losses(inverse.item(), forward.item())
