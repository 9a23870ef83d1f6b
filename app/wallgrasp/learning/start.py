"""The network that a training run starts from, and the learner that suits it."""

from typing import Any

import safetensors.torch

from wallgrasp.learning.guided import GuidedLearner
from wallgrasp.learning.kidqn import DenseLearner
from wallgrasp.learning.learner import QLearner
from wallgrasp.learning.recipe import Recipe
from wallgrasp.learning.replay import Replay
from wallgrasp.policy.networks.base import QNetwork
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.guided import GuidedNetwork
from wallgrasp.policy.networks.paper import PaperNetwork
from wallgrasp.policy.networks.weights import NETWORKS, load_weights
from wallgrasp.wire.errors import InputError

IMAGENET_DENSENET = "timm/densenet121.tv_in1k"


def first_network(recipe: Recipe) -> QNetwork:
    """The recipe's weights, or else new ones, with the paper's trunk fetched from the Hub."""
    if recipe.start_from:
        network = load_weights(recipe.start_from)
        if network.kind != recipe.network:
            raise InputError(f"{recipe.start_from} needs --network {network.kind}")
        return network
    network = NETWORKS[recipe.network]()
    if isinstance(network, PaperNetwork):
        try:
            from huggingface_hub import hf_hub_download
        except ImportError:
            raise InputError("the paper's network needs `scripts/install paper`") from None
        path = hf_hub_download(IMAGENET_DENSENET, "model.safetensors")
        network.start_from(safetensors.torch.load_file(path))
    return network


def learner_of(network: QNetwork, replay: Replay, recipe: Recipe) -> QLearner[Any]:
    if isinstance(network, DenseNetwork):
        return DenseLearner(network, replay, recipe)
    assert isinstance(network, GuidedNetwork)
    return GuidedLearner(network, replay, recipe)
