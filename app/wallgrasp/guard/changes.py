"""Has anything changed, between two looks, where an action will take the tool and the target?"""

import math
from dataclasses import replace

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Field, Mask
from wallgrasp.geometry.grid import MAP_GRID
from wallgrasp.geometry.poke import Poke
from wallgrasp.geometry.sag import STROKE_M, Action
from wallgrasp.guard.bodies import footprint_m
from wallgrasp.guard.pushing import poked_over_m, swept_m
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import RAISED_M, HeightMap
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import Target

MARGIN_M = 0.02
WALL_DEPTH_M = 0.03
"""How much of the wall, past its face, must stay as it was."""
LEAST_CELLS = 10
"""A change of less than 2.5 cm² in one piece is the camera's noise."""
DARK_RADIUS_M = 0.012
"""Something that returns no depth counts from this radius up."""


def change_in_the_way(before: Scene, target: Target, action: Action, now: HeightMap) -> str | None:
    """What is different in the action's way, in an operator's words, or None."""
    way, then = _way(before, target, action), before.map
    tolerance_m = _tolerance_m(then, now)
    was_table = ~np.isnan(then.height_m) & ~masks.grown(
        then.raised | before.standing, MAP_GRID.cell_m
    )
    for what, changed in (
        ("has appeared or moved", now.height_m > _could_reach_m(then) + tolerance_m),
        ("has gone or moved", then.height_m > _could_reach_m(now) + tolerance_m),
        ("hides the table", masks.opened(was_table & np.isnan(now.height_m), DARK_RADIUS_M)),
    ):
        _, _, stats, centres = cv2.connectedComponentsWithStats((changed & way).view(np.uint8))
        areas = stats[1:, cv2.CC_STAT_AREA]
        if areas.max(initial=0) >= LEAST_CELLS:
            x_m, y_m = MAP_GRID.to_metres(centres[1 + areas.argmax()])
            return f"something {what} at ({x_m:.2f}, {y_m:.2f}) m"
    return None


def without_new_specks(then: HeightMap, now: HeightMap) -> HeightMap:
    """A second look, with the first's word for the specks that its own noise raised or hid."""
    risen = now.raised & ~then.raised & ~then.unknown
    labels = np.asarray(cv2.connectedComponents(risen.view(np.uint8))[1], np.intp)
    is_speck = np.bincount(labels.ravel()) < LEAST_CELLS
    is_speck[labels[now.height_m > _could_reach_m(then) + _tolerance_m(then, now)]] = False
    lost = now.unknown & ~then.unknown
    specks = (risen & is_speck[labels]) | (lost & ~masks.opened(lost, DARK_RADIUS_M))
    return replace(
        now,
        raised=np.where(specks, then.raised, now.raised),
        unknown=now.unknown & ~specks,
        top_m=np.where(specks, then.top_m, now.top_m),
    )


def _tolerance_m(then: HeightMap, now: HeightMap) -> float:
    return max(RAISED_M, 4.5 * max(then.noise_m, now.noise_m))


def _way(scene: Scene, target: Target, action: Action) -> Mask:
    """The ground under the tool's stroke, and from the target to the wall that it is pushed at."""
    landing_m, gap_m = footprint_m(action, scene.site.tool), scene.gap_m(action.direction)
    stroke_m = masks.hull(np.vstack([landing_m, landing_m + action.point_m - action.start_m]))
    if isinstance(action, Poke):
        slide_m = poked_over_m(target, action)
    else:
        slide_m = swept_m(target, action, STROKE_M if math.isinf(gap_m) else gap_m + WALL_DEPTH_M)
    return masks.grown(masks.inside_any([stroke_m, slide_m]), MARGIN_M)


def _could_reach_m(chart: HeightMap) -> Field:
    """The most that each cell could measure in another look at the same scene."""
    unseen = np.isnan(chart.height_m)
    # A hole or an apron is taken for clear, but was not measured to be: beside something raised
    # it may be a dropout on that thing.
    nearby_m = cv2.dilate(np.where(chart.raised, chart.top_m, 0), np.ones((21, 21), np.uint8))
    top_m = np.where(chart.unknown, chart.top_m, np.where(unseen, nearby_m, chart.height_m.clip(0)))
    return np.asarray(cv2.dilate(top_m, masks.disc(MAP_GRID.cell_m)), np.float32)
