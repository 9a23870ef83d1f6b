"""The paper's design at a hundredth of its size, for experiments that two cores can afford."""

import torch
from torch import Tensor

from wallgrasp.policy.networks.base import planes_of
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.turning import Turns
from wallgrasp.policy.networks.unet import UNet
from wallgrasp.policy.view import CHANNELS


class CompactNetwork(DenseNetwork):
    """The view is turned so that the push runs left to right, scored, and turned back."""

    kind = "compact"

    def __init__(self) -> None:
        super().__init__()
        self.scorer = UNet(CHANNELS + 1, (16, 32, 48), outputs=1)

    def forward(self, views: Tensor, turns: Turns) -> Tensor:
        windows = turns.turn_in(planes_of(views)).contiguous(memory_format=torch.channels_last)
        return turns.turn_back(self.scorer(windows)).squeeze(dim=2)
