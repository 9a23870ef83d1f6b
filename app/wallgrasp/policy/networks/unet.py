"""A small U-Net that works at half its input's resolution."""

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval


class Layer(nn.Module):
    """Convolution, batch normalisation and ReLU."""

    def __init__(
        self, inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        padding = dilation * ((size - 1) // 2)
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(self.norm(self.conv(features)), inplace=True)

    def fold(self) -> None:
        """Merge the normalisation into the convolution, for good."""
        if isinstance(self.norm, nn.BatchNorm2d):
            self.conv, self.norm = fuse_conv_bn_eval(self.conv, self.norm), nn.Identity()


class UNet(nn.Module):
    """Three scales, 2, 4 and 8 input cells wide. Dilation at the last lets it see 40 cells away."""

    def __init__(self, inputs: int, widths: tuple[int, int, int], outputs: int) -> None:
        super().__init__()
        fine, middle, coarse = widths
        self.down_fine = nn.Sequential(Layer(inputs, fine, size=4, stride=2), Layer(fine, fine))
        self.down_middle = nn.Sequential(Layer(fine, middle, stride=2), Layer(middle, middle))
        self.down_coarse = Layer(middle, coarse, stride=2)
        self.context = nn.Sequential(Layer(coarse, coarse), Layer(coarse, coarse, dilation=2))
        self.to_middle = Layer(coarse, middle, size=1)
        self.up_middle = nn.Sequential(Layer(middle, middle), Layer(middle, fine, size=1))
        self.up_fine = Layer(fine, fine)
        self.head = nn.Conv2d(fine, 4 * outputs, 3, padding=1)
        if self.head.bias is not None:
            nn.init.constant_(self.head.bias, -3)  # Most of a table is neither object nor wall.

    def forward(self, image: Tensor) -> Tensor:
        fine = self.down_fine(image)
        middle = self.down_middle(fine)
        coarse = self.down_coarse(middle)
        middle = middle + _doubled(self.to_middle(coarse + self.context(coarse)))
        fine = fine + _doubled(self.up_middle(middle))
        return functional.pixel_shuffle(self.head(self.up_fine(fine)), 2)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)
