"""What the planner and the learner ask of a Q network."""

import copy
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from wallgrasp.policy.turning import Turns


class Output(NamedTuple):
    """Logits, batch first."""

    q: Tensor
    """Directions × 40 × 40: the action's value."""
    grasp: Tensor
    """Directions × 40 × 40: that this very action grasps."""
    marks: Tensor
    """2 × 80 × 80: that a cell of the view is a flat object, and that it is something fixed."""


class QNetwork(nn.Module, ABC):
    kind: ClassVar[str]
    """Its name in a weight file's header."""

    @abstractmethod
    def forward(self, views: Tensor, turns: Turns) -> Output:
        """`views` is a batch of `View`s."""

    def frozen(self) -> Self:
        """A copy that gives the same outputs faster, and cannot be trained."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        return network.to(memory_format=torch.channels_last)
