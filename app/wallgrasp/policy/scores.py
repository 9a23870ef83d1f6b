"""The network's opinion of one height map, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.policy.network import QNetwork
from wallgrasp.policy.turning import Turns
from wallgrasp.policy.view import View, on_map


@dataclass(frozen=True, eq=False)
class Scores:
    q: Field
    """Directions × 40 × 40, from 0 to 1."""
    grasp: Field
    """The same shape: the chance that the action grasps at once."""
    flat: Field
    """On the map: the chance that a cell is part of an object to pick."""
    standing: Mask
    """On the map: what looks fixed."""


@torch.inference_mode()
def score(network: QNetwork, view: View, angles_rad: Sequence[float]) -> Scores:
    output = network(torch.from_numpy(view)[None], _turns(*angles_rad))
    q, grasp, (flat, standing) = (logits[0].sigmoid().numpy() for logits in output)
    return Scores(q, grasp, on_map(flat), on_map(standing) > 0.5)


@lru_cache(maxsize=16)
def _turns(*angles_rad: float) -> Turns:
    return Turns.of(torch.tensor([angles_rad], dtype=torch.float32))
