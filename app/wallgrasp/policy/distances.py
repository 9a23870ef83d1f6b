"""Distances that decide how many pushes a grasp is away, which convolutions are slow to learn."""

import torch
from torch import Tensor
from torch.nn import functional

FAR = 32
"""In view cells. Distances are given as shares of this, up to 1."""


def to_nearest(chance: Tensor) -> Tensor:
    """From each cell of batch × 1 × n × n to the nearest likely one, to two cells."""
    coarse = functional.avg_pool2d(chance, 2)[:, 0]
    axis = torch.arange(coarse.shape[-1], device=chance.device) * (2 / FAR)
    squares = (axis[:, None] - axis).square()
    along_rows = ((coarse < 0.35)[:, :, None] + squares).amin(dim=3)
    nearest = (along_rows[:, None] + squares[:, :, None]).amin(dim=2).clamp(max=1).sqrt()
    return functional.interpolate(nearest[:, None], scale_factor=2.0)


def back_to(marked: Tensor) -> Tensor:
    """From each cell back along its row to the last marked one."""
    columns = torch.arange(marked.shape[-1], device=marked.device) / FAR
    return (columns - torch.where(marked, columns, -1).cummax(dim=-1).values).clamp(max=1)


def on_to(marked: Tensor) -> Tensor:
    """From each cell on along its row to the next marked one."""
    return back_to(marked.flip(-1)).flip(-1)
