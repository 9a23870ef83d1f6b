"""Networks that go straight from a view to Q at every cell, as the paper's does."""

from abc import abstractmethod
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.perception import masks
from wallgrasp.policy.networks.base import QNetwork
from wallgrasp.policy.networks.turning import Turns
from wallgrasp.policy.scores import Scores, Values
from wallgrasp.policy.view import HEIGHT, HEIGHT_RANGE_M, VIEW_GRID, View, on_map

LEVEL_M = 0.007
"""Cells this near in height are one surface, and those this far above the table are raised."""


class DenseNetwork(QNetwork):
    @abstractmethod
    def forward(self, views: Tensor, turns: Turns) -> Tensor:
        """From a batch of `View`s to the logits of Q: batch × directions × 40 × 40."""

    @torch.inference_mode()
    def q_maps(self, view: View, angles_rad: Sequence[float]) -> Field:
        turns = Turns.of(torch.tensor([angles_rad], dtype=torch.float32))
        return np.asarray(self(torch.from_numpy(view)[None], turns)[0].sigmoid())

    def score(self, view: View, angles_rad: Sequence[float]) -> Scores:
        """It marks nothing, so the level surface under its best Q stands for the object."""
        q = self.q_maps(view, angles_rad)
        height_m = np.interp(view[..., HEIGHT], (0, 255), HEIGHT_RANGE_M).astype(np.float32)
        flat = _surface(height_m, q.max(axis=0))
        standing = (height_m > LEVEL_M) & ~masks.grown(flat, MAP_GRID.cell_m)  # By one cell.
        return Scores(
            on_map(flat.astype(np.float32)),
            on_map(standing.astype(np.float32)) > 0.5,
            lambda guard: Values(q, q),
        )


def _surface(height_m: Field, best_q: Field) -> Mask:
    raised, promise = height_m > LEVEL_M, np.zeros_like(height_m)
    promise[VIEW_GRID.window(WORKSPACE_M)] = best_q
    best = (promise * raised).argmax()
    level = raised & (np.abs(height_m - height_m.flat[best]) < LEVEL_M)
    _, labels = cv2.connectedComponents(level.view(np.uint8))
    return np.asarray(level & (labels == labels.flat[best]))
