"""Which object a goal is for, and where in a goal picture it lies."""

from collections.abc import Sequence

from wallgrasp.geometry.arrays import Outline
from wallgrasp.guard.guard import Guard
from wallgrasp.perception.matching import match
from wallgrasp.policy.decision import Goal
from wallgrasp.policy.poke.skill import goal_for

MOST_MISFIT_M = 0.012
"""Outlines that fit worse than this are of different objects."""
MISFIT_A_METRE = 0.02
"""Of two objects alike, the nearer is meant."""
TURN_RADIUS_M = 0.1


def paired(guards: Sequence[Guard], outlines_m: Sequence[Outline]) -> tuple[Guard, Goal] | None:
    """Each outline goes to the object that it fits best. Of those, the furthest from its own."""
    fits = sorted(
        (found.misfit_m + MISFIT_A_METRE * found.displacement.distance_m, one, other)
        for one, guard in enumerate(guards)
        for other, outline_m in enumerate(outlines_m)
        if (found := match(guard.target.outline_m, outline_m)).misfit_m < MOST_MISFIT_M
    )
    pairs: dict[int, int] = {}
    for _, one, other in fits:
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    goals = [
        (guards[one], goal_for(guards[one], outlines_m[other])) for one, other in pairs.items()
    ]
    return max(goals, key=lambda pair: _way_m(pair[1]), default=None)


def _way_m(goal: Goal) -> float:
    return max(goal.displacement.distance_m, TURN_RADIUS_M * abs(goal.displacement.turn_rad))
