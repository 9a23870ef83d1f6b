import math

import pytest
import torch

from wallgrasp.learning.experience import Experience
from wallgrasp.learning.guided import GuidedLearner
from wallgrasp.learning.recipe import Recipe
from wallgrasp.learning.replay import Replay
from wallgrasp.policy.networks.guided import GuidedNetwork


def learner_of(rows):
    torch.manual_seed(0)
    network, replay = GuidedNetwork(), Replay(len(rows), torch.device("cpu"))
    network.finder = torch.nn.Conv2d(8, 2, 1)
    replay.add(rows)
    return GuidedLearner(network, replay, Recipe(1, 4, len(rows)))


def test_a_push_is_worth_the_best_action_that_it_leads_to(monkeypatch):
    """From state 0, one push leads to a state with a grasp, and one to a state with no offer."""
    monkeypatch.setattr("wallgrasp.learning.learner.AVERAGE_OVER", 10)
    rows = Experience.blank(3)
    rows.views[:], rows.marks[:] = 0, 0
    rows.offered[:2, :2], rows.cells[:2, :2] = True, 5
    rows.measures[:2, :2, :4] = 3 * torch.eye(4).view(2, 2, 4)
    rows.successors[0, :2], rows.grasped[1, 1] = torch.tensor([1, 2]), True
    learner = learner_of(rows)
    for rate in torch.linspace(0.01, 0, 300).tolist():
        learner.update(rate)
    q, chance = (
        learner.average.value(rows.measures[:2, :2].flatten(0, 1).float()).detach().numpy().T
    )
    assert q == pytest.approx([0.8, 0, 0, 1], abs=0.05)
    assert chance == pytest.approx([0, 0, 0, 1], abs=0.05)


def test_the_finder_learns_before_any_action_is_tried():
    rows = Experience.blank(1)
    rows.views[:], rows.marks[:] = 0, 0
    rows.views[0, 10:30, 20:70, 0] = rows.marks[0, 10:30, 20:70, 0] = 255
    learner = learner_of(rows)
    errors = [learner.update(0.1) for _ in range(60)]
    assert math.isnan(errors[-1].q_error)
    assert torch.equal(learner.network.marks(rows.views)[0, 0] > 0, rows.marks[0, ..., 0] > 0)
