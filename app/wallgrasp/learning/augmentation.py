"""Variations of a batch that leave its right answers unchanged."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from wallgrasp.policy.view import COLOR

DEPTH_ONLY_SHARE = 0.4


@dataclass(frozen=True)
class Symmetry:
    """One of the eight ways to lay the square workspace on itself."""

    swap: bool
    flip_x: bool
    flip_y: bool

    @classmethod
    def random(cls) -> Symmetry:
        return cls(*(torch.rand(3) < 0.5).tolist())

    @property
    def _flipped(self) -> list[int]:
        return [axis for axis, flip in ((-1, self.flip_x), (-2, self.flip_y)) if flip]

    def views(self, views: Tensor) -> Tensor:
        planes = views.permute(0, 3, 1, 2)
        planes = (planes.mT if self.swap else planes).flip(self._flipped)
        return planes.permute(0, 2, 3, 1).contiguous()

    def angles(self, angles_rad: Tensor) -> Tensor:
        angles_rad = math.pi / 2 - angles_rad if self.swap else angles_rad
        angles_rad = math.pi - angles_rad if self.flip_x else angles_rad
        return -angles_rad if self.flip_y else angles_rad

    def undo(self, maps: Tensor) -> Tensor:
        """Turn maps back; their last two axes are rows and columns."""
        maps = maps.flip(self._flipped)
        return maps.mT if self.swap else maps


def recoloured(views: Tensor) -> Tensor:
    """Other hues and light for each view, and for some no colour at all."""
    count, device = len(views), views.device
    gains = torch.empty(count, 1, 1, 3, device=device).uniform_(0.6, 1.3)
    gains *= torch.rand(count, 1, 1, 1, device=device) > DEPTH_ONLY_SHARE
    color = views[..., COLOR][..., torch.randperm(3, device=device)]
    grain = 1 + 0.04 * torch.randn(*color.shape[:3], 1, device=device)
    views = views.clone()
    views[..., COLOR] = (color * gains * grain).clamp(0, 255)
    return views
