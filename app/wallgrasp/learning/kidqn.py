"""The knowledge-induced Q-learning update (Liang, Lou and Choi; equations 4 to 6)."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.learning.augmentation import Symmetry, recoloured
from wallgrasp.learning.experience import NONE
from wallgrasp.learning.learner import Errors, QLearner
from wallgrasp.learning.methods import Method
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.turning import Turns
from wallgrasp.policy.view import VIEW_GRID

TARGET_EVERY = 200
VALUE_LIFE = 0.25
"""A state's value is kept for this share of the updates so far. Afresh, it doubles their cost."""
UNTRIED_WEIGHT = 0.012
"""Of each cell that no action was tried at; a tried one weighs 1."""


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


class DenseLearner(QLearner[DenseNetwork]):
    _target: DenseNetwork | None = None

    def _loss(self) -> tuple[Tensor, Errors]:
        if self._target is None or self.updates % TARGET_EVERY == 0:
            self._target = self.average.frozen()
        rows, row_weights = self.replay.sample(self._recipe.batch_size, acted=True)
        batch = self.replay.rows[rows]
        tried, goes_on = batch.cells != NONE, batch.successors > 0
        next_values = self._values(self._target, self.replay.successors(rows), goes_on)
        returns = batch.grasped + self._recipe.discount * next_values

        symmetry = Symmetry.random()
        turns = Turns.of(symmetry.angles(batch.angles_rad))
        with self._precision:
            logits = symmetry.undo(self.network(symmetry.views(recoloured(batch.views)), turns))

        # Q is a sigmoid, so cross-entropy gives its logit the gradient Q − y of equation 5.
        q = logits.detach().sigmoid()
        mask = on_object(batch.marks) | (self._recipe.method is Method.DQN)
        y = knowledge_induced_target(q, mask, batch.cells, returns)
        weights = _with_tried(torch.full_like(q, UNTRIED_WEIGHT), batch.cells, tried.float())
        losses = (weights * cross_entropy(logits, y, reduction="none")).sum(dim=(1, 2, 3))

        errors = tried * (q.flatten(1).gather(1, batch.cells.clamp(min=0)) - returns).abs()
        self.replay.reprioritise(rows, errors.amax(dim=1))
        return (row_weights * losses).mean(), Errors((errors.sum() / tried.sum()).item())

    @torch.no_grad()
    def _values(self, target: DenseNetwork, rows: Tensor, wanted: Tensor) -> Tensor:
        """The target network's best Q in each wanted row; else 0."""
        replay = self.replay
        kept_for = max(TARGET_EVERY, VALUE_LIFE * self.updates)
        stale = torch.unique(rows[wanted & (replay.valued_at[rows] < self.updates - kept_for)])
        if len(stale):
            states = replay.rows[stale]
            with self._precision:
                q = target(states.views, Turns.of(states.angles_rad)).sigmoid()
            replay.values[stale], replay.valued_at[stale] = q.amax(dim=(1, 2, 3)), self.updates
        return torch.where(wanted, replay.values[rows], 0)
