"""What has been tried on an object, so that an action that achieved nothing is not repeated."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import shapely

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.outlines import centroid_m
from wallgrasp.geometry.sag import Action
from wallgrasp.perception.target import Target

SAME_PLACE_M = 0.012
"""Two looks at an object that has not moved give outlines this close."""
SAME_OBJECT_M = 0.08
"""A shovel that misses moves its object's centre less than this."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """An action that ran without grasping, and where its target lay before."""

    action: Action
    outline_m: Outline
    expected_grasp: bool = False
    poked: bool = False


def fruitless(attempts: Iterable[Attempt], target: Target) -> list[Action]:
    """The actions that were made on the target just where it lies now."""
    return [
        attempt.action
        for attempt in attempts
        # A short poke leaves its object about where it was, and is not for that a failure.
        if not attempt.poked
        and shapely.hausdorff_distance(*map(shapely.Polygon, (attempt.outline_m, target.outline_m)))
        < SAME_PLACE_M
    ]


def misses(attempts: Iterable[Attempt], target: Target) -> int:
    """How many shovels have been expected to grasp the target, and have not."""
    return sum(attempt.expected_grasp and _was_on(attempt, target) for attempt in attempts)


def was_poked(attempts: Iterable[Attempt], target: Target) -> bool:
    return any(attempt.poked and _was_on(attempt, target) for attempt in attempts)


def _was_on(attempt: Attempt, target: Target) -> bool:
    return math.dist(centroid_m(attempt.outline_m), centroid_m(target.outline_m)) < SAME_OBJECT_M
