"""What all Q networks share."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from wallgrasp.geometry.arrays import Field
from wallgrasp.policy.networks.unet import Layer
from wallgrasp.policy.scores import Scores
from wallgrasp.policy.view import HEIGHT, View


def in_numpy(part: Callable[..., Tensor]) -> Callable[..., Field]:
    """A part of a network, for callers that know nothing of torch."""
    return torch.inference_mode()(lambda *arrays: np.asarray(part(*map(torch.from_numpy, arrays))))


def planes_of(views: Tensor) -> Tensor:
    """A batch of `View`s as `CHANNELS` + 1 planes of about 0 to 1."""
    planes = views.permute(0, 3, 1, 2) / 255
    # A 5 mm wall is a twentieth of the height channel's range, so its foot is magnified too.
    return torch.cat([planes, (6 * planes[:, HEIGHT, None]).clamp(max=1.5)], dim=1)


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
