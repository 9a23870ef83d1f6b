"""What the learner is given: views, their true marks, and how the actions tried from them ended."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from wallgrasp.policy.measures import MEASURES
from wallgrasp.policy.view import CHANNELS, VIEW_GRID

DIRECTIONS = 3
ACTIONS = 6
"""The most actions kept for one state."""
NONE = -1


@dataclass(frozen=True, eq=False)
class Experience:
    """A table with one row a state. Truth appears only as labels, never in `views`."""

    views: Tensor
    marks: Tensor
    """How much of each view cell is truly a flat object, and truly fixed, from 0 to 255."""
    angles_rad: Tensor
    """For a dense network, the directions on offer."""
    measures: Tensor
    """For the guided one, some safe actions, the best among them. Those tried come first."""
    offered: Tensor
    """Which of `measures` are filled in."""
    cells: Tensor
    """Each tried action's flat index into directions × 40 × 40, padded with `NONE`."""
    grasped: Tensor
    successors: Tensor
    """How many rows on lies the state that each action led to; 0 if it ended the episode."""

    @classmethod
    def blank(cls, rows: int, device: torch.device | str = "cpu") -> Experience:
        def column(dtype: torch.dtype, *shape: int, fill: int = 0) -> Tensor:
            return torch.full((rows, *shape), fill, dtype=dtype, device=device)

        return cls(
            views=torch.empty((rows, *VIEW_GRID.shape, CHANNELS), dtype=torch.uint8, device=device),
            marks=torch.empty((rows, *VIEW_GRID.shape, 2), dtype=torch.uint8, device=device),
            angles_rad=column(torch.float32, DIRECTIONS),
            measures=column(torch.float32, ACTIONS, MEASURES),
            offered=column(torch.bool, ACTIONS),
            cells=column(torch.int64, ACTIONS, fill=NONE),
            grasped=column(torch.bool, ACTIONS),
            successors=column(torch.int64, ACTIONS),
        )

    @classmethod
    def joined(cls, parts: Sequence[Experience]) -> Experience:
        return cls(
            **{name: torch.cat([part.columns[name] for part in parts]) for name in parts[0].columns}
        )

    @property
    def columns(self) -> dict[str, Tensor]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, rows: Tensor) -> Experience:
        return Experience(**{name: column[rows] for name, column in self.columns.items()})
