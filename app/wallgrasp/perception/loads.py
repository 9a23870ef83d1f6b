"""Looks for a reason not to move a flat top: a load on it, or something under it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.perception import masks
from wallgrasp.perception.masks import EDGE_ERROR_M

ONWARD_M = 0.06
"""How far past its outline a top is followed, in case only part of it was suggested."""
_LOAD_CELLS = 8
"""Two square centimetres above the top are a load; less is noise."""
HIDDEN_LOAD_M = 0.06
"""A shadow narrower than this, such as a post's, is not taken to hide a load."""
MOST_HIDDEN_SHARE = 1 / 3
SHADOW_CELLS = 24
"""Less than these 6 cm² is only the ragged edge of something taller."""
_ONWARD_CELLS = 40
_STEP_CELLS = 24


@dataclass(frozen=True, eq=False)
class Top:
    """Arrays on one window of the map, which reaches `ONWARD_M` past the suggestion."""

    suggested: Mask
    mask: Mask
    above_m: Field
    """Each cell's height over the top's plane; NaN where none was measured."""
    level: Mask
    raised: Mask
    overshadowed: Mask
    """Unseen, behind something taller than the top."""
    tolerance_m: float

    @cached_property
    def hidden(self) -> Mask:
        hidden = self.mask & self.overshadowed
        inner_cells = np.count_nonzero(hidden & masks.shrunk(self.mask, EDGE_ERROR_M))
        return hidden & (inner_cells >= SHADOW_CELLS)


def doubt_about(top: Top) -> str | None:
    inner = masks.shrunk(top.mask, EDGE_ERROR_M)
    # Stereo depth is least sure on the rim of a dropout, so only gross heights count there.
    rim = masks.grown(np.isnan(top.above_m), MAP_GRID.cell_m)
    higher = top.above_m > np.where(rim, 3, 1.6) * top.tolerance_m
    if np.count_nonzero(higher & inner) >= _LOAD_CELLS:
        return "something rests on the target"
    if np.count_nonzero(higher & masks.shrunk(_whole(top), EDGE_ERROR_M)) >= _LOAD_CELLS:
        return "the target joins a surface of its own height, on which something may rest"
    if top.hidden.sum() > MOST_HIDDEN_SHARE * top.mask.sum() or (
        masks.shrunk(top.hidden, HIDDEN_LOAD_M / 2).any()
    ):
        return "something hides part of the target, so a load on it cannot be ruled out"
    lower = top.raised & (top.above_m < -1.6 * top.tolerance_m) & top.suggested
    if np.count_nonzero(masks.opened(lower, MAP_GRID.cell_m)) >= _STEP_CELLS:
        return "the target lies on, or tight against, another object"
    return None


def _whole(top: Top) -> Mask:
    """The top's mask, or the hull of it and the surface that continues it at its level."""
    onward = masks.opened(top.level, MAP_GRID.cell_m) & ~masks.grown(top.mask, EDGE_ERROR_M)
    if np.count_nonzero(onward) < _ONWARD_CELLS:
        return top.mask
    passable = masks.opened(top.level | top.mask | np.isnan(top.above_m), MAP_GRID.cell_m)
    _, labels = cv2.connectedComponents(passable.view(np.uint8), connectivity=4)
    onward &= np.isin(labels, labels[top.mask & passable])
    if np.count_nonzero(onward) < _ONWARD_CELLS:
        return top.mask
    return masks.convex(top.mask | onward)
