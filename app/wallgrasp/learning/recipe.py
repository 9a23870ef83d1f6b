"""The choices that make one training run."""

import math
from dataclasses import dataclass, field

PEAK_LEARNING_RATE = 3e-3
WARM_UP_UPDATES = 100
MIX = {
    "low": 0.18,
    "tall": 0.05,
    "varied": 0.12,
    "clutter": 0.16,
    "allround": 0.09,
    "shapes": 0.1,
    "harsh": 0.08,
    "several": 0.07,
    "refuse": 0.05,
    "tabletop": 0.1,
}


@dataclass(frozen=True)
class Recipe:
    minutes: float
    batch_size: int
    capacity: int
    """States kept for replay, in memory and on disk: 63 kB each."""
    seed: int = 0
    bfloat16: bool = False
    suites: dict[str, float] = field(default_factory=MIX.copy)
    """Each suite's share of the scenes acted in."""

    def learning_rate(self, updates: int, elapsed_s: float) -> float:
        """A short warm-up, then half a cosine down to zero at the end of the time allowed."""
        done = min(elapsed_s / (60 * self.minutes), 1)
        return (
            PEAK_LEARNING_RATE
            * min((updates + 1) / WARM_UP_UPDATES, 1)
            * (1 + math.cos(math.pi * done))
            / 2
        )
