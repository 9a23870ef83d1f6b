"""The KI-DQN's network: from a view of the table to a Q map for each push direction.

It has two stages. The finder looks once at the whole view and marks flat objects and walls. The
scorer then sees the geometry and those marks turned so that the push runs left to right, as in
the paper, which is why one set of weights serves any direction.
"""

import copy
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from wallgrasp.geometry.grid import ACTION_GRID, WORKSPACE_M
from wallgrasp.policy import view
from wallgrasp.policy.unet import Layer, UNet
from wallgrasp.policy.view import VIEW_GRID

# The scorer's window, in view cells. It holds the workspace at any angle, and reaches further
# ahead, where the wall is, than behind.
WINDOW_ACROSS, WINDOW_ALONG, WINDOW_LEAD = 56, 72, 6


class Output(NamedTuple):
    """Logits, batch first."""

    q: Tensor
    """Directions × 40 × 40: the action's value."""
    grasp: Tensor
    """Directions × 40 × 40: that this very action grasps."""
    marks: Tensor
    """2 × 80 × 80: that a cell of the view is a flat object, and that it is something fixed."""


class QNetwork(nn.Module):
    workspace: Tensor
    window_cells: Tensor
    action_cells: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.finder = UNet(view.CHANNELS + 1, (24, 48, 64), outputs=2)
        self.scorer = UNet(6, (16, 32, 48), outputs=2)
        workspace = torch.zeros(1, 1, *VIEW_GRID.shape)
        workspace[0, 0][VIEW_GRID.window(WORKSPACE_M)] = 1
        window = _cell_centres(WINDOW_ACROSS, WINDOW_ALONG) + torch.tensor([WINDOW_LEAD, 0])
        self.register_buffer("workspace", workspace, persistent=False)
        self.register_buffer("window_cells", window, persistent=False)
        self.register_buffer("action_cells", _cell_centres(*ACTION_GRID.shape), persistent=False)

    def forward(self, views: Tensor, angles_rad: Tensor) -> Output:
        """`views` is a batch of `View`s, and `angles_rad` is batch × directions."""
        batch, directions = angles_rad.shape
        planes = views.permute(0, 3, 1, 2) / 255
        height = planes[:, view.HEIGHT, None]
        # A wall of 5 mm is a twentieth of the height channel's range, so its foot is shown magnified.
        marks = self.finder(torch.cat([planes, (6 * height).clamp(max=1.5)], dim=1))

        geometry = [planes[:, view.HEIGHT : view.TOP + 1], planes[:, view.VOID, None]]
        scene = torch.cat(
            [*geometry, marks.detach().sigmoid(), self.workspace.expand(batch, -1, -1, -1)], dim=1
        )
        cos, sin = angles_rad.cos().flatten(), angles_rad.sin().flatten()
        push_to_view = torch.stack([cos, sin, -sin, cos], dim=1).view(-1, 2, 2)
        with torch.autocast(views.device.type, enabled=False):
            inward = (self.window_cells @ (push_to_view / (VIEW_GRID.cells / 2))).view(
                batch, -1, WINDOW_ALONG, 2
            )
            outward = self.action_cells @ push_to_view.mT - self.window_cells.mean(dim=0)
            outward = (outward / outward.new_tensor([WINDOW_ALONG / 2, WINDOW_ACROSS / 2])).view(
                -1, *ACTION_GRID.shape, 2
            )
        turned = functional.grid_sample(scene.float(), inward, align_corners=False)
        turned = (
            turned.unflatten(2, (directions, WINDOW_ACROSS)).permute(0, 2, 3, 4, 1).flatten(0, 1)
        )
        scores = self.scorer(turned.contiguous().permute(0, 3, 1, 2))
        scores = functional.grid_sample(
            scores.float(), outward, padding_mode="border", align_corners=False
        )
        q, grasp = scores.unflatten(0, (batch, directions)).unbind(dim=2)
        return Output(q, grasp, marks.float())

    def frozen(self) -> Self:
        """A copy that gives the same outputs faster, and cannot be trained."""
        network = copy.deepcopy(self).eval().requires_grad_(False)
        for layer in list(network.modules()):
            if isinstance(layer, Layer):
                layer.fold()
        return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]


def _cell_centres(rows: int, columns: int) -> Tensor:
    """The (x, y) of each cell of a grid about its centre, row by row."""
    y, x = torch.meshgrid(
        torch.arange(rows) - (rows - 1) / 2,
        torch.arange(columns) - (columns - 1) / 2,
        indexing="ij",
    )
    return torch.stack([x, y], dim=-1).view(-1, 2)
