"""The shipped network, in which the paper's knowledge is built in: Q is zero off the object.

The finder looks once at the whole view, and marks flat objects and walls. The scorer then values
each action on an object from a few dozen lengths and angles between the two.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.guard.guard import Guard
from wallgrasp.policy.measures import MEASURES, measure
from wallgrasp.policy.network import QNetwork, Scores, Values
from wallgrasp.policy.unet import UNet
from wallgrasp.policy.view import CHANNELS, View, on_map, planes_of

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

    @torch.inference_mode()
    def score(self, view: View, angles_rad: Sequence[float]) -> Scores:
        flat, standing = self.marks(torch.from_numpy(view)[None])[0].sigmoid().numpy()
        return Scores(on_map(flat), on_map(standing) > 0.5, partial(self._appraise, angles_rad))

    @torch.inference_mode()
    def values(self, measures: Field) -> Field:
        """Q and the chance of a grasp, for each row."""
        return np.asarray(self.scorer(torch.from_numpy(measures)).sigmoid())

    def _appraise(self, angles_rad: Sequence[float], guard: Guard) -> Values:
        cells, table = measure(guard, angles_rad)
        maps = np.zeros((2, len(angles_rad), *ACTION_GRID.shape), np.float32)
        maps.reshape(2, -1)[:, cells] = self.values(table).T
        return Values(*maps)
