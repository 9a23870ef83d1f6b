"""What every way of learning shares: a network, its optimiser, and its running mean."""

import copy
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from wallgrasp.learning.optimiser import Muon, PaperSgd
from wallgrasp.learning.recipe import Recipe
from wallgrasp.learning.replay import Replay
from wallgrasp.policy.networks.base import QNetwork
from wallgrasp.policy.networks.paper import PaperNetwork

AVERAGE_OVER = 150
_PARTS = "network", "average", "optimiser"


@dataclass(frozen=True)
class Errors:
    q_error: float
    """The mean distance of a tried action's Q from its return."""
    mark_loss: float = math.nan


class Learner[Network: nn.Module, Report](ABC):
    def __init__(self, network: Network) -> None:
        self.network, self.updates = network, 0
        self.optimiser = PaperSgd(network) if isinstance(network, PaperNetwork) else Muon(network)
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        """The running mean of the weights. Returns come from it, and it is what gets saved: with
        the latest weights' noise, the best Q of a state would be far too high."""

    def state_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name).state_dict() for name in _PARTS} | {
            "updates": self.updates
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name in _PARTS:
            getattr(self, name).load_state_dict(state[name])
        self.updates = state["updates"]

    def update(self, learning_rate: float) -> Report:
        self.network.train()
        loss, errors = self._loss()
        self.optimiser.descend(loss, learning_rate)
        self.updates += 1
        self._follow()
        return errors

    @abstractmethod
    def _loss(self) -> tuple[Tensor, Report]:
        """Draw a batch and say what is wrong with the network's answers."""

    @torch.no_grad()
    def _follow(self) -> None:
        share = max(1 / AVERAGE_OVER, min(1.0, 10 / self.updates))
        means, latest = self.average.state_dict().values(), self.network.state_dict().values()
        for mean, tensor in zip(means, latest, strict=True):
            if mean.is_floating_point():
                mean.lerp_(tensor, share)


class QLearner[Network: QNetwork](Learner[Network, Errors]):
    def __init__(self, network: Network, replay: Replay, recipe: Recipe) -> None:
        super().__init__(network)
        self.replay, self._recipe = replay, recipe
        self._precision = torch.autocast(replay.values.device.type, torch.bfloat16, recipe.bfloat16)
