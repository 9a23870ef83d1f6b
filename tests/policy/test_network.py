import math

import numpy as np
import pytest
import safetensors.torch
import torch

from tests.scenes import SITE, WALL, box, frame
from wallgrasp.perception.heightmap import survey
from wallgrasp.policy.models import SHIPPED, SHIPPED_POKE, Graph, load_move_model, load_scorer
from wallgrasp.policy.networks.base import in_numpy
from wallgrasp.policy.networks.compact import CompactNetwork
from wallgrasp.policy.networks.guided import GuidedNetwork
from wallgrasp.policy.networks.weights import HEADER, load_poke_weights, load_weights, save_weights
from wallgrasp.policy.view import view_of
from wallgrasp.wire.errors import InputError


class ShowsHeight(torch.nn.Module):
    def forward(self, image):
        return image[:, :1]


@pytest.mark.parametrize("angle_deg", [0, 45, 90, 200])
def test_turning_in_and_back_leaves_each_cell_in_its_place(angle_deg):
    network = CompactNetwork().eval()
    network.scorer = ShowsHeight()
    view = np.zeros((80, 80, 7), np.uint8)
    view[20 + 37, 20 + 5, 0] = 255
    q = network.q_maps(view, [math.radians(angle_deg)])[0]
    assert np.unravel_index(q.argmax(), q.shape) == (37, 5)


def test_a_frozen_network_gives_the_same_scores():
    network, view = load_weights(SHIPPED), view_of(survey(frame(box(), WALL), SITE))
    assert network.frozen().score(view, [0.3]).flat == pytest.approx(
        network.score(view, [0.3]).flat, abs=1e-4
    )


def test_weights_come_back_as_saved(tmp_path):
    network = CompactNetwork()
    save_weights(network, tmp_path / "w")
    loaded = load_weights(tmp_path / "w").state_dict()
    assert all(torch.equal(loaded[name], tensor) for name, tensor in network.state_dict().items())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"not weights", "cannot read"),
        (
            safetensors.torch.save(
                {"a": torch.zeros(1)}, HEADER | {"version": "2", "network": "compact"}
            ),
            "this release reads",
        ),
        (
            safetensors.torch.save({"a": torch.zeros(1)}, HEADER | {"network": "compact"}),
            "do not fit",
        ),
    ],
    ids=["garbage", "newer", "other network"],
)
def test_a_bad_weight_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "w").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_weights(tmp_path / "w")


def test_the_shipped_graphs_answer_as_the_shipped_weights_do():
    rng = np.random.default_rng(0)
    grasp, poke = load_weights(SHIPPED), load_poke_weights(SHIPPED_POKE)
    graphs, moves = load_scorer(SHIPPED), load_move_model(SHIPPED_POKE)
    assert isinstance(moves, Graph), "run python -m wallgrasp.learning.export"
    views, pictures = (
        rng.integers(256, size=s, dtype=np.uint8) for s in ((1, 80, 80, 7), (1, 32, 32))
    )
    assert graphs.find(views) == pytest.approx(in_numpy(grasp.find)(views), abs=1e-4)
    for rows in (1, 300, 7):
        measures, features = (rng.normal(size=(rows, n)).astype(np.float32) for n in (47, 12))
        assert graphs.value(measures) == pytest.approx(in_numpy(grasp.value)(measures), abs=1e-4)
        in_torch = in_numpy(poke.moves)(pictures, features)
        assert moves(pictures, features) == pytest.approx(in_torch, abs=1e-3)


def test_other_weights_under_the_shipped_name_are_not_run_as_the_shipped_graphs(tmp_path):
    save_weights(GuidedNetwork(), tmp_path / SHIPPED.name)
    assert isinstance(load_scorer(tmp_path / SHIPPED.name), GuidedNetwork)
