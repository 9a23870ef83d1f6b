"""The shipped network's update: the true masks teach its finder, and Q-learning its scorer."""

import math

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from wallgrasp.learning.augmentation import Symmetry, recoloured
from wallgrasp.learning.learner import Errors, QLearner
from wallgrasp.policy.networks.guided import GuidedNetwork

MARK_WEIGHTS = (12.0, 4.0)
"""Of the finder's two outputs."""
ACTIONS_A_VIEW = 16
"""In a batch. Each costs under a thousandth of a view."""
JITTER = 0.15
"""Noise added to each measure, as a share of its spread, or the scorer learns actions by heart."""


class GuidedLearner(QLearner[GuidedNetwork]):
    def _loss(self) -> tuple[Tensor, Errors]:
        mark_loss = self._mark_loss()
        action_loss, q_error = self._action_loss()
        return mark_loss + action_loss, Errors(q_error, mark_loss.item())

    def _mark_loss(self) -> Tensor:
        replay, symmetry = self.replay, Symmetry.random()
        rows, weights = replay.sample(self._recipe.batch_size)
        with self._precision:
            logits = self.network.marks(symmetry.views(recoloured(replay.rows.views[rows])))
        logits, marks = symmetry.undo(logits), replay.rows.marks[rows].permute(0, 3, 1, 2) / 255
        replay.reprioritise(rows, 2 * _over_marks((logits.detach().sigmoid() - marks).square()))
        return (weights * _over_marks(cross_entropy(logits, marks, reduction="none"))).mean()

    def _action_loss(self) -> tuple[Tensor, float]:
        """Actions are drawn evenly: by priority, the chance of a grasp would come out biased."""
        replay, table = self.replay, self.replay.rows
        rows, slots = replay.sample_actions(ACTIONS_A_VIEW * self._recipe.batch_size)
        if not len(rows):  # Until the finder finds an object, nothing is tried.
            return replay.values.new_zeros(()), math.nan
        grasped, measures = table.grasped[rows, slots].float(), table.measures[rows, slots]

        with torch.no_grad():
            after = replay.successors(rows).gather(1, slots[:, None])[:, 0]
            next_q = self.average.scorer(table.measures[after].flatten(0, 1))[:, 0].sigmoid()
            next_value = (next_q.view(len(rows), -1) * table.offered[after]).amax(dim=1)
            returns = grasped + self._recipe.discount * next_value * (after != rows)

        measures = measures + JITTER * measures.std(dim=0) * torch.randn_like(measures)
        q, grasp = self.network.scorer(measures).unbind(dim=1)
        loss = cross_entropy(q, returns) + cross_entropy(grasp, grasped) / 2
        return loss, (q.detach().sigmoid() - returns).abs().mean().item()


def _over_marks(errors: Tensor) -> Tensor:
    return errors.mean(dim=(2, 3)) @ errors.new_tensor(MARK_WEIGHTS)
