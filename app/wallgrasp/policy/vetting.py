"""What every skill does with its ranked actions: put them to the guard, and to the arm."""

from collections.abc import Callable, Sized

import numpy as np

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.motion import Motion
from wallgrasp.guard.guard import Guard
from wallgrasp.policy.decision import Choice

Reach = Callable[[Motion, Field], str | None]
"""An arm's objection to a Motion over these heights on the map, or None."""

MAX_REFUSALS = 60
MAX_REFUSALS_FOR_ALTERNATIVES = 6
MAX_REJECTED_SHOWN = 5
HEADROOM_M = 0.04
MAX_CLIMB_M = 0.35
"""Anything taller than this has to be gone round, not over."""


def travel_height_m(guard: Guard, hanging_m: float) -> float:
    """High enough for what hangs from the tool to clear all measured, and any low enough shadow."""
    tops_m = guard.obstacles.without_target_m
    measured_m = min(float(np.fmax.reduce(guard.scene.map.height_m, axis=None)), MAX_CLIMB_M)
    tallest_m = max(measured_m, float(tops_m.max(initial=0, where=tops_m <= MAX_CLIMB_M)))
    return round(tallest_m + hanging_m + HEADROOM_M, 3)


def objection_to(choice: Choice, guard: Guard, reach: Reach | None) -> str | None:
    objection = guard.objection(choice.action, choice.motion)
    return objection or (reach(choice.motion, guard.obstacles.with_target_m) if reach else None)


def refusal_in_doubt(guard: Guard) -> str | None:
    doubt = guard.target.doubt
    return f"{doubt.capitalize()}. Clear it away." if doubt else None


def keeps_trying(passed: Sized, refused: Sized, wanted: int) -> bool:
    patience = MAX_REFUSALS_FOR_ALTERNATIVES if len(passed) else MAX_REFUSALS
    return len(passed) < wanted and len(refused) < patience
