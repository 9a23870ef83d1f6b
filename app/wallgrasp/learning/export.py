"""Writes the ONNX graphs of the shipped weights: python -m wallgrasp.learning.export"""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from wallgrasp.policy import models
from wallgrasp.policy.measures import MEASURES
from wallgrasp.policy.networks.guided import GuidedNetwork
from wallgrasp.policy.networks.weights import load_poke_weights, load_weights
from wallgrasp.policy.poke.inputs import PIXELS, POKE_FEATURES
from wallgrasp.policy.view import CHANNELS, VIEW_GRID

ROWS = 100
"""An example input with this many rows may have any number."""


class _Part(nn.Module):
    def __init__(self, network: nn.Module, method: Callable[..., Tensor]) -> None:
        super().__init__()
        self.network, self._method = network, method

    def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
        return self._method(*inputs)


def export(part: _Part, path: Path, *examples: Tensor) -> None:
    shapes = tuple({0: "rows"} if len(each) == ROWS else None for each in examples)
    names = [models.input_name(index) for index in range(len(examples))]
    program = torch.onnx.export(
        part.eval(), (examples,), input_names=names, dynamic_shapes=(shapes,), verbose=False
    )
    assert program
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # They hold the paths of the exporter's computer.
    program.save(path, external_data=False)


def main() -> None:
    grasp, poke = load_weights(models.SHIPPED).frozen(), load_poke_weights(models.SHIPPED_POKE)
    assert isinstance(grasp, GuidedNetwork)
    for old in models.FOLDER.glob("*.onnx"):
        old.unlink()
    view = torch.zeros(1, *VIEW_GRID.shape, CHANNELS, dtype=torch.uint8)
    picture = torch.zeros(1, PIXELS, PIXELS, dtype=torch.uint8)
    measures, features = torch.zeros(ROWS, MEASURES), torch.zeros(ROWS, POKE_FEATURES)
    export(_Part(grasp, grasp.find), models.graph_path(models.SHIPPED, "finder"), view)
    export(_Part(grasp, grasp.value), models.graph_path(models.SHIPPED, "scorer"), measures)
    moves = models.graph_path(models.SHIPPED_POKE, "moves")
    export(_Part(poke, poke.moves), moves, picture, features)


if __name__ == "__main__":
    main()
