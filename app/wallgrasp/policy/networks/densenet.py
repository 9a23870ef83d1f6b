"""DenseNet-121 (Huang et al., 2017) without its classifier, named as its published weights are."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

FEATURES = 1024
GROWTH = 32
BLOCK_DEPTHS = (6, 12, 24, 16)


def _normed_conv(inputs: int, outputs: int, size: int, suffix: str = "") -> dict[str, nn.Module]:
    return {
        f"norm{suffix}": nn.BatchNorm2d(inputs),
        f"relu{suffix}": nn.ReLU(inplace=True),
        f"conv{suffix}": nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False),
    }


class _DenseLayer(nn.Sequential):
    def __init__(self, inputs: int) -> None:
        narrowing = _normed_conv(inputs, 4 * GROWTH, 1, "1")
        super().__init__(OrderedDict(narrowing | _normed_conv(4 * GROWTH, GROWTH, 3, "2")))

    def forward(self, features: Tensor) -> Tensor:
        known = features
        for step in self:
            features = step(features)
        return torch.cat([known, features], dim=1)


def densenet121(channels: int) -> nn.Sequential:
    """From an image to `FEATURES` maps, 32 times coarser."""
    width = 64
    parts = OrderedDict(
        conv0=nn.Conv2d(channels, width, 7, 2, 3, bias=False),
        norm0=nn.BatchNorm2d(width),
        relu0=nn.ReLU(inplace=True),
        pool0=nn.MaxPool2d(3, 2, 1),
    )
    for block, depth in enumerate(BLOCK_DEPTHS):
        if block:
            halving = OrderedDict(_normed_conv(width, width // 2, 1), pool=nn.AvgPool2d(2))
            parts[f"transition{block}"], width = nn.Sequential(halving), width // 2
        layers: OrderedDict[str, nn.Module] = OrderedDict(
            (f"denselayer{k + 1}", _DenseLayer(width + k * GROWTH)) for k in range(depth)
        )
        parts[f"denseblock{block + 1}"], width = nn.Sequential(layers), width + depth * GROWTH
    parts["norm5"] = nn.BatchNorm2d(width)
    return nn.Sequential(parts)
