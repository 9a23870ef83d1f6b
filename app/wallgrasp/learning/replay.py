"""Prioritised replay (Schaul et al., 2016) over states, kept on the learner's device."""

import torch
from torch import Tensor

from wallgrasp.learning.experience import NONE, Experience

PRIORITY_EXPONENT = 0.6
CORRECTION_EXPONENT = 0.4
"""How much of the sampling's bias the loss weights undo."""
LEAST_ERROR = 0.002
FIRST_ERRORS = {"acted": 0.6, "looked": 0.1}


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
        acted = self.rows.cells[rows, 0] != NONE
        self.reprioritise(rows, torch.where(acted, FIRST_ERRORS["acted"], FIRST_ERRORS["looked"]))
        self.valued_at[rows] = -torch.inf
        self.added += len(experience)

    def sample(self, count: int, *, acted: bool) -> tuple[Tensor, Tensor]:
        """Rows drawn by priority, and their loss weights, which average 1.

        They are states that were acted in, or else only looked at, if there are any such.
        """
        priorities = self._priorities[: len(self)]
        wanted = (self.rows.cells[: len(self), 0] != NONE) == acted
        rows = torch.multinomial(priorities * (wanted | ~wanted.any()), count, replacement=True)
        weights = priorities[rows] ** -CORRECTION_EXPONENT
        return rows, weights / weights.mean()

    def reprioritise(self, rows: Tensor, errors: Tensor) -> None:
        self._priorities[rows] = (errors + LEAST_ERROR) ** PRIORITY_EXPONENT

    def successors(self, rows: Tensor) -> Tensor:
        """Rows × actions: where each action led; its own row if it ended the episode."""
        return (rows[:, None] + self.rows.successors[rows]) % self.capacity
