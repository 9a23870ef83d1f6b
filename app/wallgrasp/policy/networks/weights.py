"""Weight files: safetensors, with the format's version and the network's kind in the header."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import nn

from wallgrasp.policy.networks.base import QNetwork
from wallgrasp.policy.networks.compact import CompactNetwork
from wallgrasp.policy.networks.guided import GuidedNetwork
from wallgrasp.policy.networks.paper import PaperNetwork
from wallgrasp.policy.networks.poke import PokeNetwork
from wallgrasp.wire.drafts import replace_file
from wallgrasp.wire.errors import InputError

HEADER = {"format": "wallgrasp-weights", "version": "1"}
NETWORKS: dict[str, type[QNetwork]] = {
    each.kind: each for each in (GuidedNetwork, CompactNetwork, PaperNetwork)
}


def save_weights(network: QNetwork | PokeNetwork, path: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    replace_file(path, safetensors.torch.save(tensors, HEADER | {"network": network.kind}))


def load_weights(path: Path) -> QNetwork:
    return _load(path, NETWORKS)


def load_poke_weights(path: Path) -> PokeNetwork:
    return _load(path, {PokeNetwork.kind: PokeNetwork})


def _load[Network: nn.Module](path: Path, kinds: Mapping[str, type[Network]]) -> Network:
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
        tensors = safetensors.torch.load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"cannot read weights from {path}: {error}") from None
    kind = header.get("network", "")
    if header != HEADER | {"network": kind} or kind not in kinds:
        raise InputError(
            f"{path} has the header {header}, and this release reads {HEADER} "
            f"with the network {' or '.join(kinds)}"
        )
    network = kinds[kind]()
    try:
        network.load_state_dict(tensors)
    except RuntimeError:
        raise InputError(f"the tensors in {path} do not fit the {kind} network") from None
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{path} holds weights that are not finite; did its training diverge?")
    return network.eval()
