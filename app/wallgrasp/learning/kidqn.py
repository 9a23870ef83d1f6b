"""The knowledge-induced Q-learning update (Liang, Lou and Choi; equations 4 to 6)."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from wallgrasp.geometry.grid import WORKSPACE_M
from wallgrasp.learning.augmentation import Symmetry, recoloured
from wallgrasp.learning.experience import ACTIONS, NONE
from wallgrasp.learning.replay import Replay
from wallgrasp.policy.network import Output, QNetwork
from wallgrasp.policy.turning import Turns
from wallgrasp.policy.view import VIEW_GRID

DISCOUNT = 0.7
"""The paper's 0.95 hardly tells one action from two, and an operator approves each."""
TARGET_EVERY = 200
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
    flat = torch.nn.functional.pad(
        maps.flatten(1), (0, 1)
    )  # Padding in `cells` lands in this column.
    return flat.scatter(1, cells % flat.shape[1], values)[:, :-1].view_as(maps)


@dataclass(frozen=True)
class Losses:
    q_error: float
    """The mean distance of a tried action's Q from its return."""
    mark_loss: float


class Learner:
    def __init__(self, network: QNetwork, replay: Replay, bfloat16: bool = False) -> None:
        self.network, self.replay, self.updates = network, replay, 0
        self.optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
        self._precision = torch.autocast(replay.values.device.type, torch.bfloat16, bfloat16)
        self._target: QNetwork | None = None

    def update(self, batch_size: int, learning_rate: float) -> Losses:
        if self._target is None or self.updates % TARGET_EVERY == 0:
            self._target = self.network.frozen()
            self.replay.values.fill_(torch.nan)
        rows, row_weights = self.replay.sample(batch_size)
        batch = self.replay.rows[rows]
        tried, goes_on = batch.cells != NONE, batch.successors > 0
        returns = batch.grasped + DISCOUNT * self._values(
            self._target, self.replay.successors(rows), goes_on
        )

        symmetry = Symmetry.random()
        views = symmetry.views(recoloured(batch.views))
        turns = Turns.of(symmetry.angles(batch.angles_rad))
        with self._precision:
            out = Output(*map(symmetry.undo, self.network.train()(views, turns)))

        # Q is a sigmoid, so cross-entropy gives its logit the gradient Q − y of equation 5.
        q = out.q.detach().sigmoid()
        y = knowledge_induced_target(q, on_object(batch.marks), batch.cells, returns)
        weights = _with_tried(torch.full_like(q, UNTRIED_WEIGHT), batch.cells, tried / ACTIONS)
        q_loss = (weights * cross_entropy(out.q, y, reduction="none")).sum(dim=(1, 2, 3))

        at_tried = batch.cells.clamp(min=0)
        grasp = out.grasp.flatten(1).gather(1, at_tried)
        grasp_loss = (tried * cross_entropy(grasp, batch.grasped.float(), reduction="none")).mean(
            dim=1
        )
        marks = batch.marks.permute(0, 3, 1, 2) / 255
        mark_weights = marks.new_tensor(MARK_WEIGHTS)
        mark_loss = (
            cross_entropy(out.marks, marks, reduction="none").mean(dim=(2, 3)) @ mark_weights
        )

        self.optimiser.zero_grad()
        loss = row_weights * (q_loss + GRASP_WEIGHT * grasp_loss + mark_loss)
        torch.autograd.backward(loss.mean())
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        self.optimiser.param_groups[0]["lr"] = learning_rate
        self.optimiser.step()
        self.updates += 1

        q_errors = tried * (q.flatten(1).gather(1, at_tried) - returns).abs()
        mark_errors = (out.marks.detach().sigmoid() - marks).square().mean(
            dim=(2, 3)
        ) @ mark_weights
        self.replay.reprioritise(rows, q_errors.amax(dim=1) + 2 * mark_errors)
        return Losses((q_errors.sum() / tried.sum().clamp(min=1)).item(), mark_loss.mean().item())

    @torch.no_grad()
    def _values(self, target: QNetwork, rows: Tensor, wanted: Tensor) -> Tensor:
        """The target network's best Q on the object in each wanted row, and 0 elsewhere."""
        values = self.replay.values
        if len(missing := torch.unique(rows[wanted & values[rows].isnan()])):
            states = self.replay.rows[missing]
            turns = Turns.of(states.angles_rad)
            with self._precision:
                q = target(states.views, turns).q.sigmoid()
            values[missing] = (q * on_object(states.marks)).amax(dim=(1, 2, 3))
        return torch.where(wanted, values[rows], 0)
