"""Stored pokes, as batches of picture pairs for the joint model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from numpy.random import Generator
from torch import Tensor

from wallgrasp.geometry.outlines import centroid_m
from wallgrasp.geometry.tool import Tool
from wallgrasp.perception.matching import match
from wallgrasp.policy.poke.candidates import Pokes
from wallgrasp.policy.poke.inputs import MOVE_UNITS, Described, silhouette

RELUCTANCE_M = 0.003
"""One poke turns an object little, so a large turn needs better evidence than a goal's does."""


class Batch(NamedTuple):
    before: Tensor
    pokes: Described
    after: Tensor
    moves: Tensor
    """As measured between the two outlines, in the poke's frame and in `MOVE_UNITS`."""


class Experience:
    """Outlines are kept about the first one's centroid, as x + iy, so that a turn is a product."""

    def __init__(self, files: Sequence[Path]) -> None:
        stored = [safetensors.numpy.load_file(path) for path in files]
        before_m, made, after_m = (
            np.concatenate([each[name] for each in stored]).astype(np.float64)
            for name in ("before", "pokes", "after")
        )
        centres_m = np.array([centroid_m(outline_m) for outline_m in before_m])
        before_m, after_m = before_m - centres_m[:, None], after_m - centres_m[:, None]
        ahead = np.exp(1j * made[:, 2])
        asides_m = ((made[:, :2] - centres_m) @ (1, 1j) / ahead).imag
        tool = Tool()
        self._pokes = Pokes.joined(
            [
                Pokes.along(outline_m, angle_rad, aside_m[None], push_m, tool)
                for outline_m, aside_m, (_, _, angle_rad, push_m) in zip(
                    before_m, asides_m, made, strict=True
                )
            ]
        )
        pairs_m = zip(before_m, after_m, strict=True)
        moves = np.array([match(*pair_m, RELUCTANCE_M).displacement for pair_m in pairs_m])
        slides_m = moves[:, :2] @ (1, 1j) / ahead
        self._moves = np.column_stack([slides_m.real, slides_m.imag, moves[:, 2]]) / MOVE_UNITS
        self._outlines_m = (np.stack([before_m, after_m], axis=1) @ (1, 1j)).astype(np.complex64)

    def __len__(self) -> int:
        return len(self._moves)

    def sample(self, count: int, rng: Generator) -> Batch:
        """Each turned to a new angle: the table is the same in every direction."""
        rows, turns_rad = rng.integers(len(self), size=count), rng.uniform(0, math.tau, count)
        spins, pokes = np.exp(1j * turns_rad), self._pokes[rows]
        outlines_m = (self._outlines_m[rows] * spins[:, None, None])[..., None].view(np.float64)
        pictures = torch.from_numpy(np.array([[*map(silhouette, pair)] for pair in outlines_m]))
        touch_m = (pokes.touch_m @ (1, 1j) * spins)[:, None].view(np.float64)
        turned = replace(pokes, touch_m=touch_m, angle_rad=pokes.angle_rad + turns_rad)
        moves = torch.from_numpy(self._moves[rows]).float()
        return Batch(pictures[:, 0], Described.of(turned, np.zeros(2)), pictures[:, 1], moves)
