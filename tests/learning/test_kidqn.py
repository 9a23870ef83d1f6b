import itertools
import math

import pytest
import torch

from wallgrasp.learning.augmentation import Symmetry, recoloured
from wallgrasp.learning.experience import NONE, Experience
from wallgrasp.learning.kidqn import DenseLearner, knowledge_induced_target
from wallgrasp.learning.methods import Method, Network
from wallgrasp.learning.optimiser import Muon
from wallgrasp.learning.recipe import Recipe
from wallgrasp.learning.replay import Replay
from wallgrasp.policy.networks.paper import PaperNetwork

CPU = torch.device("cpu")


def test_equation_6_zeroes_the_table_keeps_the_object_and_backs_up_the_tried_action():
    q = torch.tensor([[[[0.9, 0.8], [0.7, 0.6]]]])
    on_object = torch.tensor([[[[False, True], [True, True]]]])
    y = knowledge_induced_target(
        q, on_object, torch.tensor([[2, NONE]]), torch.tensor([[0.25, 0.5]])
    )
    assert y.flatten().tolist() == pytest.approx([0, 0.8, 0.25, 0.6])


class Table(torch.nn.Module):
    """One Q for each state, whose number is in its view, so that the fixed point is known."""

    def __init__(self):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.zeros(3))

    def forward(self, views, turns):
        return self.logits[views[:, 0, 0, 0].long()].view(-1, 1, 1, 1).expand(-1, 3, 40, 40)

    def frozen(self):
        copy = Table().requires_grad_(False)
        copy.load_state_dict(self.state_dict())
        return copy


def test_a_push_is_worth_the_discounted_grasp_that_it_leads_to(monkeypatch):
    monkeypatch.setattr("wallgrasp.learning.kidqn.TARGET_EVERY", 10)
    chain = Experience.blank(3)
    chain.views[:] = torch.arange(3).view(3, 1, 1, 1)
    chain.marks[:] = 255
    chain.cells[:, 0], chain.successors[:2, 0], chain.grasped[2, 0] = 5, 1, True
    replay = Replay(4, CPU)
    replay.add(chain)
    replay.add(chain)  # Now the chain wraps round the ring.
    torch.manual_seed(0)
    learner = DenseLearner(Table(), replay, Recipe(1, 4, 4, network=Network.COMPACT))
    for update in range(300):
        learner.update(0.3 if update < 200 else 0.03)
    assert learner.network.logits.sigmoid().tolist() == pytest.approx([0.7**2, 0.7, 1], abs=0.04)


class Map(torch.nn.Module):
    """One Q for each action of a single state."""

    def __init__(self):
        super().__init__()
        self.maps = torch.nn.Parameter(torch.zeros(3, 40, 40))

    def forward(self, views, turns):
        return self.maps.expand(len(views), -1, -1, -1)

    def frozen(self):
        return self


@pytest.mark.parametrize(("method", "off_object"), [(Method.KI_DQN, 0), (Method.DQN, 0.5)])
def test_only_the_knowledge_lowers_untried_actions_off_the_object(method, off_object):
    state = Experience.blank(1)
    state.marks[:], state.cells[0, 0] = 0, 20 * 40 + 20
    state.marks[0, 30:50, 30:50] = 255
    replay = Replay(1, CPU)
    replay.add(state)
    learner = DenseLearner(Map(), replay, Recipe(1, 2, 1, network=Network.COMPACT, method=method))
    for _ in range(30):
        learner.update(0.3)
    q = learner.network.maps.sigmoid()
    assert (q[1, 2, 2].item(), q[1, 15, 15].item()) == pytest.approx((off_object, 0.5), abs=0.05)


def test_the_papers_network_learns_that_an_action_grasped():
    torch.manual_seed(0)
    state = Experience.blank(1)
    state.views[:], state.marks[:] = torch.randint(255, (80, 80, 7)), 255
    state.cells[0, 0], state.grasped[0, 0] = 20 * 40 + 20, True
    replay = Replay(1, CPU)
    replay.add(state)
    recipe = Recipe(1, 1, 1, network=Network.PAPER, method=Method.KI_DQN)
    learner = DenseLearner(PaperNetwork(), replay, recipe)
    before, after = (learner.update(recipe.learning_rate(0, 0)).q_error for _ in range(2))
    assert after < before


def test_replay_prefers_large_errors_and_weighs_them_less():
    replay = Replay(2, CPU)
    replay.add(Experience.blank(2))
    replay.reprioritise(torch.tensor([0, 1]), torch.tensor([1.0, 0.1]))
    torch.manual_seed(0)
    rows, weights = replay.sample(4000)
    assert (rows == 0).float().mean() == pytest.approx(1 / (1 + 0.1**0.6), abs=0.03)
    assert weights[rows == 0].max() < 1 < weights[rows == 1].min()


def test_replay_can_draw_only_what_was_acted_in():
    rows = Experience.blank(2)
    rows.cells[1, 0] = 5
    replay = Replay(2, CPU)
    replay.add(rows)
    assert replay.sample(20, acted=True)[0].unique().tolist() == [1]
    assert [each.unique().tolist() for each in replay.sample_actions(20)] == [[1], [0]]


def test_the_optimiser_recovers_a_known_filter():
    torch.manual_seed(0)
    wanted, network = torch.nn.Conv2d(2, 4, 3).requires_grad_(False), torch.nn.Conv2d(2, 4, 3)
    optimiser, images = Muon(network), torch.randn(8, 2, 6, 6)
    for rate in torch.linspace(0.05, 0, 200).tolist():
        optimiser.descend((network(images) - wanted(images)).square().mean(), rate)
    assert torch.allclose(network.weight, wanted.weight, atol=0.01)


@pytest.mark.parametrize(
    "symmetry", [Symmetry(*flags) for flags in itertools.product([False, True], repeat=3)]
)
def test_a_symmetry_turns_views_and_directions_alike(symmetry):
    views = torch.zeros(1, 9, 9, 7)
    views[0, 4 + 1, 4 + 3] = 1
    _, row, column = symmetry.views(views)[..., 0].nonzero()[0].tolist()
    angle_rad = symmetry.angles(torch.tensor(math.atan2(1, 3))).item()
    assert (column - 4, row - 4) == pytest.approx(
        (10**0.5 * math.cos(angle_rad), 10**0.5 * math.sin(angle_rad)), abs=1e-5
    )
    assert torch.equal(symmetry.undo(symmetry.views(views)[..., 0]), views[..., 0])


def test_recolouring_leaves_depth_alone_and_drops_some_colour():
    torch.manual_seed(0)
    views = recoloured(torch.full((40, 2, 2, 7), 100, dtype=torch.uint8))
    assert (views[..., :4] == 100).all()
    assert 5 < (views[..., 4:].sum(dim=(1, 2, 3)) == 0).sum() < 30
