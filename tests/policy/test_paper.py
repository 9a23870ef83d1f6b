import math

import numpy as np
import pytest
import torch

from tests.scenes import SITE, WALL, box, frame
from wallgrasp.policy.networks.densenet import densenet121
from wallgrasp.policy.networks.paper import PaperNetwork
from wallgrasp.policy.networks.weights import load_weights, save_weights
from wallgrasp.policy.planner import Planner
from wallgrasp.wire.options import Options


class ShowsHeight(torch.nn.Module):
    def forward(self, image):
        return image[:, 3:4] + 2  # Above the zeros that turning pads with.


def valuing_height():
    network = PaperNetwork()
    network.features = torch.nn.Sequential(ShowsHeight(), torch.nn.AvgPool2d(8))
    network.head = torch.nn.Identity()
    return network


def test_the_trunk_has_the_published_number_of_parameters():
    with_classifier = 7_978_856
    assert sum(p.numel() for p in densenet121(3).parameters()) == with_classifier - 1025 * 1000


@pytest.mark.parametrize("angle_deg", [0, 45, 90, 200])
def test_turning_in_and_back_leaves_each_cell_in_its_place(angle_deg):
    view = np.zeros((80, 80, 7), np.uint8)
    view[20 + 30, 20 + 12, 0] = 255
    q = valuing_height().q_maps(view, [math.radians(angle_deg)])[0, 6:-6, 6:-6]
    assert np.unravel_index(q.argmax(), q.shape) == (30 - 6, 12 - 6)


def test_a_grey_picture_meets_the_filters_that_the_classifier_had():
    classifier, network = densenet121(3), PaperNetwork()
    network.start_from({f"features.{name}": t for name, t in classifier.state_dict().items()})
    picture = torch.rand(1, 3, 32, 32)
    assert torch.allclose(
        network.features.eval()(picture.repeat(1, 2, 1, 1)), classifier.eval()(picture), atol=1e-4
    )


def test_the_planner_takes_the_surface_under_the_best_q_for_the_target():
    decision = Planner(valuing_height(), "", None, "").decide(
        frame(box(0.2), WALL), Options(), SITE
    )
    assert decision.status == "ok"
    assert decision.scene.target.centre_m == pytest.approx((0.2, 0.2), abs=0.01)


def test_its_weights_name_their_network(tmp_path):
    save_weights(PaperNetwork(), tmp_path / "w")
    assert isinstance(load_weights(tmp_path / "w"), PaperNetwork)
