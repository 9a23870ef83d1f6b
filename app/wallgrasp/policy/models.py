"""From a weight file to a model that answers in numpy.

The shipped weights come with ONNX graphs, which OpenCV runs. That is faster than torch, and spares
a server the two seconds and 500 MB that importing it takes. Any other weights run in torch.
"""

import hashlib
from pathlib import Path
from threading import Lock
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from wallgrasp.geometry.arrays import Field
from wallgrasp.policy.poke.ranking import MoveModel
from wallgrasp.policy.scores import Guided, Scorer

FOLDER = Path(__file__).parents[1] / "model_weights"
SHIPPED, SHIPPED_POKE = FOLDER / "kidqn.safetensors", FOLDER / "poke.safetensors"


class Graph:
    """Any thread may call it. OpenCV keeps its inputs in the net, so calls take turns."""

    def __init__(self, path: Path) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.frombuffer(path.read_bytes(), np.uint8))
        self._turn = Lock()

    def __call__(self, *inputs: NDArray[Any]) -> Field:
        with self._turn:
            for index, array in enumerate(inputs):
                self._net.setInput(np.ascontiguousarray(array), input_name(index))
            return np.array(self._net.forward(), np.float32)


def input_name(index: int) -> str:
    return f"input{index}"


def weights_name(path: Path) -> str:
    """The file's name and the start of its SHA-256, so that a Prediction names its very weights."""
    return f"{path.stem}@{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"


def graph_path(weights: Path, part: str) -> Path:
    """Named for the weights' content, so that a graph never stands in for other weights."""
    return FOLDER / f"{weights_name(weights).replace('@', '-')}.{part}.onnx"


def load_scorer(weights: Path) -> Scorer:
    if weights.is_file() and (finder := graph_path(weights, "finder")).exists():
        return Guided(Graph(finder), Graph(graph_path(weights, "scorer")))
    from wallgrasp.policy.networks.weights import load_weights

    return load_weights(weights).frozen()


def load_move_model(weights: Path) -> MoveModel:
    if weights.is_file() and (moves := graph_path(weights, "moves")).exists():
        return Graph(moves)
    from wallgrasp.policy.networks.base import in_numpy
    from wallgrasp.policy.networks.weights import load_poke_weights

    return in_numpy(load_poke_weights(weights).moves)
