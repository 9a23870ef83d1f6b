"""What every way of learning shares: a network, its optimiser, and its running mean."""

import copy
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor

from wallgrasp.learning.optimiser import Muon, PaperSgd
from wallgrasp.learning.recipe import Recipe
from wallgrasp.learning.replay import Replay
from wallgrasp.policy.network import QNetwork
from wallgrasp.policy.paper import PaperNetwork

AVERAGE_OVER = 150


@dataclass(frozen=True)
class Errors:
    q_error: float
    """The mean distance of a tried action's Q from its return."""
    mark_loss: float = math.nan


class Learner[Network: QNetwork](ABC):
    def __init__(self, network: Network, replay: Replay, recipe: Recipe) -> None:
        self.network, self.replay, self.updates = network, replay, 0
        self.optimiser = PaperSgd(network) if isinstance(network, PaperNetwork) else Muon(network)
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        """The running mean of the weights. Returns come from it, and it is what gets saved: with
        the latest weights' noise, the best Q of a state would be far too high."""
        self._recipe = recipe
        self._precision = torch.autocast(replay.values.device.type, torch.bfloat16, recipe.bfloat16)

    def update(self, learning_rate: float) -> Errors:
        self.network.train()
        loss, errors = self._loss()
        self.optimiser.descend(loss, learning_rate)
        self.updates += 1
        self._follow()
        return errors

    @abstractmethod
    def _loss(self) -> tuple[Tensor, Errors]:
        """Draw a batch from the replay, and say what is wrong with the network's answers."""

    @torch.no_grad()
    def _follow(self) -> None:
        share = max(1 / AVERAGE_OVER, min(1.0, 10 / self.updates))
        means, latest = self.average.state_dict().values(), self.network.state_dict().values()
        for mean, tensor in zip(means, latest, strict=True):
            if mean.is_floating_point():
                mean.lerp_(tensor, share)
