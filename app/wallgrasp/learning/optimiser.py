"""Gradient descent for each network."""

from typing import Any

import torch
from torch import Tensor, nn

from wallgrasp.policy.networks.base import QNetwork
from wallgrasp.policy.networks.paper import PaperNetwork

WEIGHT_DECAY = 0.03
MATRIX_DECAY = 0.3
"""Of the scorer's layers, which see each action hundreds of times."""
MOMENTUM = 0.9
MAX_GRADIENT_NORM = 2.0
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class PaperSgd:
    """The paper's: momentum, a little decay, and a head that learns ten times as fast."""

    def __init__(self, network: PaperNetwork) -> None:
        groups = [{"params": part.parameters()} for part in (network.features, network.head)]
        self._sgd = torch.optim.SGD(groups, momentum=MOMENTUM, weight_decay=2e-5)
        self.state_dict, self.load_state_dict = self._sgd.state_dict, self._sgd.load_state_dict

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        trunk, head = self._sgd.param_groups
        trunk["lr"], head["lr"] = learning_rate, 10 * learning_rate
        self._sgd.zero_grad()
        torch.autograd.backward(loss)
        self._sgd.step()


class Muon:
    """Muon (Jordan et al., 2024) for the filters, and AdamW for the rest: it needs few updates.

    Torch's own Muon takes no filters, and works in bfloat16, which many processors only emulate.
    """

    def __init__(self, network: nn.Module) -> None:
        self._network, matrix_decay = (
            network,
            MATRIX_DECAY if isinstance(network, QNetwork) else WEIGHT_DECAY,
        )
        self._filters = [p for p in network.parameters() if p.ndim == 4]
        self._momenta = [torch.zeros_like(filters) for filters in self._filters]
        rest = [p for p in network.parameters() if p.ndim != 4]
        groups = [
            {"params": [p for p in rest if p.ndim != 2], "weight_decay": WEIGHT_DECAY},
            {"params": [p for p in rest if p.ndim == 2], "weight_decay": matrix_decay},
        ]
        self._adam = torch.optim.AdamW(groups, fused=True)

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        self._network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._network.parameters(), MAX_GRADIENT_NORM)
        for group in self._adam.param_groups:
            group["lr"] = learning_rate
        self._adam.step()
        with torch.no_grad():
            for filters, momentum in zip(self._filters, self._momenta, strict=True):
                assert filters.grad is not None
                momentum.lerp_(filters.grad, 1 - MOMENTUM)
                step = _orthogonalised(filters.grad.lerp(momentum, MOMENTUM).flatten(1))
                # Scaled to about the size of an AdamW step, so that one rate serves both.
                size = 0.2 * max(step.shape) ** 0.5
                filters.mul_(1 - learning_rate * WEIGHT_DECAY)
                filters.sub_(step.view(filters.shape), alpha=learning_rate * size)

    def state_dict(self) -> dict[str, Any]:
        return {"momenta": self._momenta, "adam": self._adam.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._momenta = state["momenta"]
        self._adam.load_state_dict(state["adam"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with all its singular values brought near 1."""
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
