"""The shipped network: from a view of the table to a Q map for each push direction.

It has two stages. The finder looks once at the whole view and marks flat objects and walls. The
scorer then sees the geometry and those marks turned so that the push runs left to right, as in
the paper, which is why one set of weights serves any direction.
"""

from typing import Self

import torch
from torch import Tensor

from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.policy import distances, view
from wallgrasp.policy.network import Output, QNetwork
from wallgrasp.policy.turning import Turns
from wallgrasp.policy.unet import Layer, UNet
from wallgrasp.policy.view import VIEW_GRID


class CompactNetwork(QNetwork):
    kind = "compact"
    workspace: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.finder = UNet(view.CHANNELS + 1, (24, 48, 64), outputs=2)
        self.scorer = UNet(9, (16, 32, 48), outputs=2)
        workspace = torch.zeros(1, 1, *VIEW_GRID.shape)
        workspace[0, 0][VIEW_GRID.window(WORKSPACE_M)] = 1
        self.register_buffer("workspace", workspace, persistent=False)

    def forward(self, views: Tensor, turns: Turns) -> Output:
        """Any views past those that `turns` is for are only marked."""
        planes = views.permute(0, 3, 1, 2) / 255
        height = planes[:, view.HEIGHT, None]
        # A 5 mm wall is a twentieth of the height channel's range, so its foot is magnified too.
        marks = self.finder(torch.cat([planes, (6 * height).clamp(max=1.5)], dim=1))

        scored = len(turns.inward)
        windows = self._windows(planes[:scored], marks[:scored].detach().float().sigmoid(), turns)
        q, grasp = turns.turn_back(self.scorer(windows)).unbind(dim=2)
        return Output(q, grasp, marks.float())

    def _windows(self, planes: Tensor, marks: Tensor, turns: Turns) -> Tensor:
        """What the scorer sees, once for each direction."""
        geometry = planes[:, view.HEIGHT : view.TOP + 1], planes[:, view.VOID, None]
        workspace = self.workspace.expand(len(planes), -1, -1, -1)
        wall_nearness = 1 - distances.to_nearest(marks[:, 1:])
        windows = turns.turn_in(torch.cat([*geometry, marks, workspace, wall_nearness], dim=1))
        flat, fixed = windows[:, 3:4], windows[:, 4:5]
        push_length, wall_ahead = distances.back_to(flat < 0.5), 1 - distances.on_to(fixed > 0.5)
        windows = torch.cat([windows, 3 * push_length, wall_ahead], dim=1)
        return windows.contiguous(memory_format=torch.channels_last)

    def frozen(self) -> Self:
        network = super().frozen()
        for layer in list(network.modules()):
            if isinstance(layer, Layer):
                layer.fold()
        return network
