"""From the network's marks to confirmed targets, the most promising first."""

from collections.abc import Iterator
from dataclasses import replace

from wallgrasp.geometry.arrays import Mask
from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.patches import patches
from wallgrasp.perception.target import Target
from wallgrasp.policy.scores import Scores

LEAST_AREA_M2 = 0.002
LEAST_AREA_IN_WORKSPACE_M2 = 0.001
LEAST_SURENESS = 0.9
"""The network's mean mark on a bare object is rarely under 0.95, and on a loaded one often is."""
AIM_M = 0.01
"""How far off an object a caller's point may be."""


def on_action_grid(mask: Mask) -> Mask:
    """The action cells that a mask on the map covers whole."""
    quarters = mask[MAP_GRID.window(WORKSPACE_M)]
    return quarters[::2, ::2] & quarters[1::2, ::2] & quarters[::2, 1::2] & quarters[1::2, 1::2]


def suggestions(
    scores: Scores, chart: HeightMap, wanted_m: tuple[float, float] | None
) -> Iterator[Mask]:
    """Each patch that the network takes for a flat object in the workspace, by falling Q."""
    best_q, ranked = scores.q.max(axis=0), []
    for label, patch in enumerate(patches(scores.flat > 0.5, chart.raised, LEAST_AREA_M2)):
        q = best_q[on_action_grid(patch)]
        wanted = wanted_m is None or masks.covers(masks.grown(patch, AIM_M), wanted_m)
        if wanted and len(q) * (2 * MAP_GRID.cell_m) ** 2 >= LEAST_AREA_IN_WORKSPACE_M2:
            ranked.append((float(q.max()), label, patch))
    for *_, patch in sorted(ranked, reverse=True):
        yield patch


def doubted_if_unsure(target: Target, scores: Scores, chart: HeightMap) -> Target:
    inner = masks.shrunk(target.mask, masks.EDGE_ERROR_M) & ~chart.unknown
    if target.doubt or scores.flat[inner].mean() >= LEAST_SURENESS:
        return target
    return replace(target, doubt="something may lie on or under the target")
