"""The networks that a decision is timed against, with random weights: only speed counts."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

GROWTH = 32


def _normed_conv(inputs: int, outputs: int, size: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(nn.BatchNorm2d(inputs), nn.ReLU(inplace=True), conv)


class _DenseLayer(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.new = nn.Sequential(
            _normed_conv(inputs, 4 * GROWTH, 1), _normed_conv(4 * GROWTH, GROWTH, 3)
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([features, self.new(features)], dim=1)


def densenet121() -> nn.Sequential:
    """The trunk, without its classifier: 6,953,856 parameters."""
    width = 64
    layers = [
        nn.Conv2d(3, width, 7, 2, 3, bias=False),
        nn.BatchNorm2d(width),
        nn.ReLU(),
        nn.MaxPool2d(3, 2, 1),
    ]
    for block, depth in enumerate((6, 12, 24, 16)):
        if block:
            layers += [_normed_conv(width, width // 2, 1), nn.AvgPool2d(2)]
            width //= 2
        for _ in range(depth):
            layers.append(_DenseLayer(width))
            width += GROWTH
    return nn.Sequential(*layers, nn.BatchNorm2d(width))


class PaperNetwork(nn.Module):
    """KI-DQN as published, with one trunk: a 320 × 320 map is turned in, and its features back."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = densenet121()
        self.head = nn.Sequential(
            nn.Upsample(scale_factor=2),
            nn.Conv2d(1024, 64, 1),
            nn.ReLU(),
            nn.Upsample(scale_factor=2),
            nn.Conv2d(64, 1, 1),
        )

    def forward(self, height_map: Tensor) -> Tensor:
        angles_rad = [math.radians(angle_deg) for angle_deg in (0, 45, 90)]
        return torch.cat(
            [self.head(_turned(self.trunk(_turned(height_map, a)), -a)) for a in angles_rad]
        )


def _turned(image: Tensor, angle_rad: float) -> Tensor:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    turn = torch.tensor([[[cos, -sin, 0], [sin, cos, 0]]])
    grid = functional.affine_grid(turn, list(image.shape), align_corners=False)
    return functional.grid_sample(image, grid, align_corners=False)


class GGCNN(nn.Module):
    """The shape of Morrison, Corke and Leitner's network for 300 × 300 depth: 62,420 parameters."""

    def __init__(self) -> None:
        super().__init__()
        layers = [
            nn.Conv2d(1, 32, 9, 3, 3),
            nn.Conv2d(32, 16, 5, 2, 2),
            nn.Conv2d(16, 8, 3, 2, 1),
            nn.ConvTranspose2d(8, 8, 3, 2, 1, 1),
            nn.ConvTranspose2d(8, 16, 5, 2, 2, 1),
            nn.ConvTranspose2d(16, 32, 9, 3, 3, 1),
        ]
        self.body = nn.Sequential(
            *(part for layer in layers for part in (layer, nn.ReLU(inplace=True)))
        )
        self.heads = nn.ModuleList(nn.Conv2d(32, 1, 2) for _ in range(4))

    def forward(self, depth: Tensor) -> list[Tensor]:
        features = self.body(depth)
        return [head(features) for head in self.heads]
