"""The network of Liang, Lou and Choi, section IV-B, for comparison."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.policy import view
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.densenet import FEATURES, densenet121
from wallgrasp.policy.networks.turning import Turns
from wallgrasp.policy.view import VIEW_GRID

SIDE_PX = 320
IMAGENET_MEAN, IMAGENET_SPREAD = 0.45, 0.226


class PaperNetwork(DenseNetwork):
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

    def forward(self, views: Tensor, turns: Turns) -> Tensor:
        planes = views.permute(0, 3, 1, 2) / 255
        height = planes[:, view.HEIGHT, None]
        return self.q(
            torch.cat([planes[:, view.COLOR], height.expand(-1, 3, -1, -1)], dim=1), turns
        )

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
