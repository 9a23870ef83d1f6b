"""Turns maps so that a push runs left to right, and turns the scores back, as the paper does."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import grid_sample

from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.policy.view import VIEW_GRID

# The turned window, in view cells. It holds the workspace at any angle, and reaches further
# ahead, where the wall is, than behind.
ACROSS, ALONG, LEAD = 56, 72, 6


@dataclass(frozen=True, eq=False)
class Turns:
    """Where to sample for some push directions."""

    angles_rad: Tensor
    """Batch × directions."""
    inward: Tensor
    outward: Tensor

    @classmethod
    def of(cls, angles_rad: Tensor) -> Turns:
        cos, sin = angles_rad.cos(), angles_rad.sin()
        push_to_view = torch.stack([cos, sin, -sin, cos], dim=-1).view(-1, 2, 2)
        lead, half_window = cos.new_tensor([LEAD, 0]), cos.new_tensor([ALONG / 2, ACROSS / 2])
        inward = (_cell_centres(ACROSS, ALONG, cos.device) + lead) @ push_to_view
        outward = _cell_centres(*ACTION_GRID.shape, cos.device) @ push_to_view.mT - lead
        return cls(
            angles_rad,
            (inward / (VIEW_GRID.cells / 2)).view(len(angles_rad), -1, ALONG, 2),
            (outward / half_window).view(-1, *ACTION_GRID.shape, 2),
        )

    def turn_in(self, planes: Tensor) -> Tensor:
        """From batch × channels on the view's grid to one window for each direction of each."""
        stacked = grid_sample(planes.float(), self.inward, align_corners=False)
        windows = torch.unflatten(stacked, 2, (-1, ACROSS))
        return windows.transpose(1, 2).flatten(0, 1)

    def turn_back(self, windows: Tensor) -> Tensor:
        """From those windows to batch × directions × channels on the action grid."""
        maps = grid_sample(
            windows.float(), self.outward, padding_mode="border", align_corners=False
        )
        return torch.unflatten(maps, 0, (len(self.inward), -1))


def _cell_centres(rows: int, columns: int, device: torch.device) -> Tensor:
    """The (x, y) of each cell of a grid about its centre, row by row."""
    y, x = (torch.arange(cells, device=device) - (cells - 1) / 2 for cells in (rows, columns))
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1).view(-1, 2)
