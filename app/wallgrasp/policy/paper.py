"""The network of Liang, Lou and Choi, section IV-B, for comparison with the compact one."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.policy import view
from wallgrasp.policy.densenet import FEATURES, densenet121
from wallgrasp.policy.network import Output, QNetwork
from wallgrasp.policy.turning import Turns
from wallgrasp.policy.view import HEIGHT_RANGE_M, VIEW_GRID

SIDE_PX = 320
IMAGENET_MEAN, IMAGENET_SPREAD = 0.45, 0.226
LEVEL_M = 0.007
"""Cells this near in height are one surface, and those this far above the table are raised."""


class PaperNetwork(QNetwork):
    """The workspace as RGBDDD is turned in, passed through DenseNet-121, and turned back."""

    kind = "paper"

    def __init__(self) -> None:
        super().__init__()
        self.features = densenet121(channels=6)
        self.head = nn.Sequential(
            nn.Upsample(scale_factor=2, mode="bilinear"),
            nn.Conv2d(FEATURES, 64, 1),
            nn.ReLU(inplace=True),
            nn.Upsample(scale_factor=2, mode="bilinear"),
            nn.Conv2d(64, 1, 1),
        )

    def start_from(self, imagenet: dict[str, Tensor]) -> None:
        """Take a classifier's trunk. Colour and depth each get half of its first filters."""
        trunk = {
            name.removeprefix("features."): tensor
            for name, tensor in imagenet.items()
            if name.startswith("features.")
        }
        trunk["conv0.weight"] = trunk["conv0.weight"].repeat(1, 2, 1, 1) / 2
        self.features.load_state_dict(trunk)

    def forward(self, views: Tensor, turns: Turns) -> Output:
        planes = views.permute(0, 3, 1, 2) / 255
        height = planes[:, view.HEIGHT, None]
        q = self.q(torch.cat([planes[:, view.COLOR], height.expand(-1, 3, -1, -1)], dim=1), turns)
        low_m, high_m = HEIGHT_RANGE_M
        return Output(q, q, _marks(low_m + height * (high_m - low_m), q.detach()))

    def q(self, rgbddd: Tensor, turns: Turns) -> Tensor:
        """The published part: from planes on the view's grid to the logits of Q."""
        batch, directions = turns.angles_rad.shape
        angles_rad = turns.angles_rad.flatten()
        images = (rgbddd.repeat_interleave(directions, dim=0) - IMAGENET_MEAN) / IMAGENET_SPREAD
        zoom = ACTION_GRID.cells / VIEW_GRID.cells
        features = self.features(_turned(images, angles_rad, SIDE_PX, zoom))
        q: Tensor = self.head(_turned(features, -angles_rad, features.shape[-1]))
        return q.float().view(batch, directions, *ACTION_GRID.shape)


def _turned(images: Tensor, angles_rad: Tensor, side: int, zoom: float = 1.0) -> Tensor:
    cos, sin = zoom * angles_rad.cos(), zoom * angles_rad.sin()
    turn = torch.stack([cos, -sin, 0 * cos, sin, cos, 0 * cos], dim=1).view(-1, 2, 3)
    grid = functional.affine_grid(turn, [len(images), 1, side, side], align_corners=False)
    return functional.grid_sample(images.float(), grid.float(), align_corners=False)


def _marks(height_m: Tensor, q: Tensor) -> Tensor:
    """The network marks nothing, so the level surface under its best Q stands for the object."""
    margin = (VIEW_GRID.cells - ACTION_GRID.cells) // 2
    raised = height_m > LEVEL_M
    promise = functional.pad(q.sigmoid().amax(dim=1, keepdim=True), [margin] * 4) * raised
    best = promise.flatten(1).argmax(dim=1, keepdim=True)
    flat = torch.zeros_like(promise).flatten(1).scatter(1, best, 1).view_as(promise)
    level = raised & ((height_m - (flat * height_m).sum((2, 3), keepdim=True)).abs() < LEVEL_M)
    for _ in range(ACTION_GRID.cells):
        flat = functional.max_pool2d(flat, 3, stride=1, padding=1) * level
    beside = functional.max_pool2d(flat, 3, stride=1, padding=1)
    return 20 * torch.cat([flat, raised * (1 - beside)], dim=1) - 10
