"""The knowledge-induced Q-learning update (Liang, Lou and Choi; equations 4 to 6)."""

import copy
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.learning.augmentation import Symmetry, recoloured
from wallgrasp.learning.experience import ACTIONS, NONE
from wallgrasp.learning.methods import Method
from wallgrasp.learning.optimiser import Muon, PaperSgd
from wallgrasp.learning.recipe import Recipe
from wallgrasp.learning.replay import Replay
from wallgrasp.policy.network import Output, QNetwork
from wallgrasp.policy.paper import PaperNetwork
from wallgrasp.policy.turning import Turns
from wallgrasp.policy.view import VIEW_GRID

TARGET_EVERY = 200
AVERAGE_OVER = 150
VALUE_LIFE = 0.25
"""A state's value is kept for this share of the updates so far. Afresh, it doubles their cost."""
ACTED_SHARE = 0.65
"""Of a batch. The rest are states that were only looked at, which teach the finder alone."""
UNTRIED_WEIGHT = 1 / 1000
"""Of each cell that no action was tried at; a tried one weighs 1 / `ACTIONS`."""
MARK_WEIGHTS = (12.0, 4.0)
"""Of the finder's two outputs."""
GRASP_WEIGHT = 0.5


def on_object(marks: Tensor) -> Tensor:
    """Batch × 1 × 40 × 40: the paper's set A, the action cells that lie on a flat object."""
    rows, columns = VIEW_GRID.window(WORKSPACE_M)
    return marks[:, None, rows, columns, 0] > 127


def knowledge_induced_target(q: Tensor, mask: Tensor, cells: Tensor, returns: Tensor) -> Tensor:
    """Equation 6: zero off the object, the return where an action was tried, else Q as it is."""
    return _with_tried(torch.where(mask, q, 0), cells, returns)


def _with_tried(maps: Tensor, cells: Tensor, values: Tensor) -> Tensor:
    # One more column, for the padding in `cells` to land in.
    flat = torch.nn.functional.pad(maps.flatten(1), (0, 1))
    return flat.scatter(1, cells % flat.shape[1], values)[:, :-1].view_as(maps)


@dataclass(frozen=True)
class Losses:
    q_error: float
    """The mean distance of a tried action's Q from its return."""
    mark_loss: float


class Learner:
    def __init__(self, network: QNetwork, replay: Replay, recipe: Recipe) -> None:
        self.network, self.replay, self.updates = network, replay, 0
        self.optimiser = PaperSgd(network) if isinstance(network, PaperNetwork) else Muon(network)
        self._recipe = recipe
        self._precision = torch.autocast(replay.values.device.type, torch.bfloat16, recipe.bfloat16)
        self.average = copy.deepcopy(network).requires_grad_(False)
        """The running mean of the weights. It is the target network, and what gets saved: with the
        latest weights' noise, the best Q of a state would be far too high."""
        self._target: QNetwork | None = None

    def update(self, learning_rate: float) -> Losses:
        if self._target is None or self.updates % TARGET_EVERY == 0:
            self._target = self.average.frozen()
        rows, row_weights, scored = self._draw()
        acted, acted_weights = rows[:scored], row_weights[:scored]
        batch = self.replay.rows[acted]
        tried, goes_on = batch.cells != NONE, batch.successors > 0
        next_values = self._values(self._target, self.replay.successors(acted), goes_on)
        returns = batch.grasped + self._recipe.discount * next_values

        symmetry = Symmetry.random()
        views = symmetry.views(recoloured(self.replay.rows.views[rows]))
        turns = Turns.of(symmetry.angles(batch.angles_rad))
        with self._precision:
            out = Output(*map(symmetry.undo, self.network.train()(views, turns)))

        # Q is a sigmoid, so cross-entropy gives its logit the gradient Q − y of equation 5.
        q = out.q.detach().sigmoid()
        mask = on_object(batch.marks) | (self._recipe.method is Method.DQN)
        y = knowledge_induced_target(q, mask, batch.cells, returns)
        weights = _with_tried(torch.full_like(q, UNTRIED_WEIGHT), batch.cells, tried / ACTIONS)
        q_loss = (weights * cross_entropy(out.q, y, reduction="none")).sum(dim=(1, 2, 3))

        at_tried = batch.cells.clamp(min=0)
        grasp = out.grasp.flatten(1).gather(1, at_tried)
        grasp_loss = tried * cross_entropy(grasp, batch.grasped.float(), reduction="none")
        marks = self.replay.rows.marks[rows].permute(0, 3, 1, 2) / 255
        mark_loss = _over_marks(cross_entropy(out.marks, marks, reduction="none"))

        guided = self._recipe.guided
        action_loss = q_loss + guided * GRASP_WEIGHT * grasp_loss.mean(dim=1)
        loss = (acted_weights * action_loss).mean() + guided * (row_weights * mark_loss).mean()
        self.optimiser.descend(loss, learning_rate)
        self.updates += 1
        self._follow()

        q_errors = tried * (q.flatten(1).gather(1, at_tried) - returns).abs()
        errors = guided * 2 * _over_marks((out.marks.detach().sigmoid() - marks).square())
        errors[:scored] += q_errors.amax(dim=1)
        self.replay.reprioritise(rows, errors)
        return Losses((q_errors.sum() / tried.sum().clamp(min=1)).item(), mark_loss.mean().item())

    def _draw(self) -> tuple[Tensor, Tensor, int]:
        """A batch's rows and their weights, and how many of the first were acted in."""
        size = self._recipe.batch_size
        if not self._recipe.guided:
            return *self.replay.sample(size, acted=True), size
        scored = max(1, round(ACTED_SHARE * size))
        acted, acted_weights = self.replay.sample(scored, acted=True)
        looked, looked_weights = self.replay.sample(size - scored, acted=False)
        return torch.cat([acted, looked]), torch.cat([acted_weights, looked_weights]), scored

    @torch.no_grad()
    def _follow(self) -> None:
        share = max(1 / AVERAGE_OVER, min(1.0, 10 / self.updates))
        means, latest = self.average.state_dict().values(), self.network.state_dict().values()
        for mean, tensor in zip(means, latest, strict=True):
            if mean.is_floating_point():
                mean.lerp_(tensor, share)

    @torch.no_grad()
    def _values(self, target: QNetwork, rows: Tensor, wanted: Tensor) -> Tensor:
        """The target network's best Q among the actions on offer, in each wanted row; else 0."""
        replay = self.replay
        kept_for = max(TARGET_EVERY, VALUE_LIFE * self.updates)
        stale = torch.unique(rows[wanted & (replay.valued_at[rows] < self.updates - kept_for)])
        if len(stale):
            states = replay.rows[stale]
            turns = Turns.of(states.angles_rad)
            with self._precision:
                q = target(states.views, turns).q.sigmoid()
            replay.values[stale] = (q * states.on_offer).amax(dim=(1, 2, 3))
            replay.valued_at[stale] = self.updates
        return torch.where(wanted, replay.values[rows], 0)


def _over_marks(errors: Tensor) -> Tensor:
    return errors.mean(dim=(2, 3)) @ errors.new_tensor(MARK_WEIGHTS)
