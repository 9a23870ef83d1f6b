"""What the planner asks of a Q network."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import torch
from torch import nn

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.guard.guard import Guard
from wallgrasp.policy.unet import Layer
from wallgrasp.policy.view import View


class Values(NamedTuple):
    """Directions × 40 × 40, from 0 to 1."""

    q: Field
    grasp: Field
    """The chance that the action grasps at once."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A network's opinion of one height map."""

    flat: Field
    """On the map: the chance that a cell is part of an object to pick."""
    standing: Mask
    """On the map: what looks fixed."""
    appraise: Callable[[Guard], Values]
    """What each action is worth on a guard's target."""


class QNetwork(nn.Module, ABC):
    kind: ClassVar[str]
    """Its name in a weight file's header."""

    @abstractmethod
    def score(self, view: View, angles_rad: Sequence[float]) -> Scores: ...

    def frozen(self) -> Self:
        """A copy that gives the same outputs faster, and cannot be trained."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for layer in list(network.modules()):
            if isinstance(layer, Layer):
                layer.fold()
        return network.to(memory_format=torch.channels_last)
