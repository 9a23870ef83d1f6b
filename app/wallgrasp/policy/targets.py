"""From the network's marks to confirmed targets."""

from dataclasses import dataclass, replace

import numpy as np

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.geometry.grid import ACTION_GRID, MAP_GRID, WORKSPACE_M
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap
from wallgrasp.perception.patches import patches
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import NotATargetError, Target, confirm_target

MAX_OBJECTS = 4
LEAST_AREA_M2 = 0.002
LEAST_AREA_IN_WORKSPACE_M2 = 0.001
LEAST_SURENESS = 0.75
"""Of the finder's mean mark. More refuses several bare objects for each loaded one."""
AIM_M = 0.01
"""How far off an object a caller's point may be."""


@dataclass(frozen=True, eq=False)
class Finds:
    guards: list[Guard]
    """One for each marked object that geometry confirms, the largest first."""
    dismissed: list[str]
    """Why each of the others is no target."""


def find_targets(empty: Scene, flat: Field, wanted_m: tuple[float, float] | None = None) -> Finds:
    """`flat` is the network's mark, and `wanted_m` a point on the only object to consider."""
    finds = Finds([], [])
    for patch in _suggestions(flat, empty.map, wanted_m)[:MAX_OBJECTS]:
        try:
            target = confirm_target(empty.map, patch, empty.standing)
        except NotATargetError as doubt:
            x_m, y_m = masks.points_m(patch).mean(axis=0)
            finds.dismissed.append(f"The thing at ({x_m:.2f}, {y_m:.2f}) m {doubt}.")
        else:
            target = _doubted_if_unsure(target, flat, empty.map)
            finds.guards.append(Guard(replace(empty, target=target), target))
    return finds


def on_action_grid(mask: Mask) -> Mask:
    """The action cells that a mask on the map covers whole."""
    quarters = mask[MAP_GRID.window(WORKSPACE_M)]
    return quarters[::2, ::2] & quarters[1::2, ::2] & quarters[::2, 1::2] & quarters[1::2, 1::2]


def _suggestions(flat: Field, chart: HeightMap, wanted_m: tuple[float, float] | None) -> list[Mask]:
    def area_m2(patch: Mask) -> float:
        return int(np.count_nonzero(on_action_grid(patch))) * ACTION_GRID.cell_m**2

    suggested = (
        patch
        for patch in patches(flat > 0.5, chart.raised, LEAST_AREA_M2)
        if area_m2(patch) >= LEAST_AREA_IN_WORKSPACE_M2
        and (wanted_m is None or masks.covers(masks.grown(patch, AIM_M), wanted_m))
    )
    return sorted(suggested, key=area_m2, reverse=True)


def _doubted_if_unsure(target: Target, flat: Field, chart: HeightMap) -> Target:
    inner = masks.shrunk(target.mask, masks.EDGE_ERROR_M) & ~chart.unknown
    if target.doubt or flat[inner].mean() >= LEAST_SURENESS:
        return target
    return replace(target, doubt="something may lie on or under the target")
