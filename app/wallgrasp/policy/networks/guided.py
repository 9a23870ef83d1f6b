"""The shipped network, in which the paper's knowledge is built in: Q is zero off the object.

The finder looks once at the whole view, and marks flat objects and walls. The scorer then values
each action on an object from a few dozen lengths and angles between the two.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from wallgrasp.policy.measures import MEASURES
from wallgrasp.policy.networks.base import QNetwork, in_numpy, planes_of
from wallgrasp.policy.networks.unet import UNet
from wallgrasp.policy.scores import Guided, Scores
from wallgrasp.policy.view import CHANNELS, View

WIDTH = 96


class GuidedNetwork(QNetwork):
    kind = "guided"

    def __init__(self) -> None:
        super().__init__()
        self.finder = UNet(CHANNELS + 1, (24, 48, 64), outputs=2)
        self.scorer = nn.Sequential(
            nn.Linear(MEASURES, WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, WIDTH),
            nn.SiLU(),
            nn.Linear(WIDTH, 2),
        )
        """From an action's measures to the logits of Q and of the chance of a grasp."""

    def marks(self, views: Tensor) -> Tensor:
        """Batch × 2 × 80 × 80 logits: that a cell is a flat object, and that it is fixed."""
        marks: Tensor = self.finder(planes_of(views))
        return marks.float()

    def find(self, views: Tensor) -> Tensor:
        return self.marks(views).sigmoid()

    def value(self, measures: Tensor) -> Tensor:
        return torch.sigmoid(self.scorer(measures))

    def score(self, view: View, angles_rad: Sequence[float]) -> Scores:
        return Guided(in_numpy(self.find), in_numpy(self.value)).score(view, angles_rad)
