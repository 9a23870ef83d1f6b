"""GG-CNN, with random weights, for a decision to be timed against."""

from torch import Tensor, nn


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
