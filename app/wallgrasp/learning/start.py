"""The network that a training run starts from."""

import safetensors.torch

from wallgrasp.learning.methods import Network
from wallgrasp.policy.network import QNetwork
from wallgrasp.policy.paper import PaperNetwork
from wallgrasp.policy.weights import NETWORKS
from wallgrasp.wire.errors import InputError

IMAGENET_DENSENET = "timm/densenet121.tv_in1k"


def new_network(kind: Network, *, pretrained: bool) -> QNetwork:
    """Only the paper's has a pretrained trunk, which is fetched from the Hugging Face Hub."""
    network = NETWORKS[kind]()
    if pretrained and isinstance(network, PaperNetwork):
        try:
            from huggingface_hub import hf_hub_download
        except ImportError:
            raise InputError("the paper's network needs `scripts/install paper`") from None
        path = hf_hub_download(IMAGENET_DENSENET, "model.safetensors")
        network.start_from(safetensors.torch.load_file(path))
    return network
