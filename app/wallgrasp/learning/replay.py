"""Prioritised replay (Schaul et al., 2016) over states, kept on the learner's device."""

import torch
from torch import Tensor

from wallgrasp.learning.experience import NONE, Experience

PRIORITY_EXPONENT = 0.6
CORRECTION_EXPONENT = 0.4
"""How much of the sampling's bias the loss weights undo."""
LEAST_ERROR = 0.002
FIRST_ERROR = 0.3


class Replay:
    """A ring of rows. A successor is newer than its parent, so it always outlives it."""

    def __init__(self, capacity: int, device: torch.device) -> None:
        self.rows = Experience.blank(capacity, device)
        self.capacity, self.added = capacity, 0
        self._priorities = torch.zeros(capacity, device=device)
        self.values = torch.zeros(capacity, device=device)
        self.valued_at = torch.zeros(capacity, device=device)
        """The update at which a target network gave each state its value."""

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, experience: Experience) -> None:
        device = self.values.device
        rows = (self.added + torch.arange(len(experience), device=device)) % self.capacity
        for name, column in experience.columns.items():
            self.rows.columns[name][rows] = column.to(device)
        self.reprioritise(rows, self.values.new_tensor(FIRST_ERROR))
        self.valued_at[rows] = -torch.inf
        self.added += len(experience)

    def sample(self, count: int, *, acted: bool = False) -> tuple[Tensor, Tensor]:
        """Rows drawn by priority, and their loss weights, which average 1."""
        priorities = self._priorities[: len(self)]
        wanted = (self.rows.cells[: len(self), 0] != NONE) | (not acted)
        rows = torch.multinomial(priorities * wanted, count, replacement=True)
        weights = priorities[rows] ** -CORRECTION_EXPONENT
        return rows, weights / weights.mean()

    def sample_actions(self, count: int) -> tuple[Tensor, Tensor]:
        """The rows and slots of tried actions, drawn evenly; none if none has been tried."""
        tried = (self.rows.cells[: len(self)] != NONE).nonzero()
        if len(tried):
            tried = tried[torch.randint(len(tried), (count,), device=tried.device)]
        return tried[:, 0], tried[:, 1]

    def reprioritise(self, rows: Tensor, errors: Tensor) -> None:
        self._priorities[rows] = (errors + LEAST_ERROR) ** PRIORITY_EXPONENT

    def successors(self, rows: Tensor) -> Tensor:
        """Rows × actions: where each action led; its own row if it ended the episode."""
        return (rows[:, None] + self.rows.successors[rows]) % self.capacity
