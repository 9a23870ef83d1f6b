"""The choices that make one training run."""

import math
from dataclasses import dataclass, field

PEAK_LEARNING_RATE = 3e-3
WARM_UP_UPDATES = 100


@dataclass(frozen=True)
class Recipe:
    minutes: float
    batch_size: int
    capacity: int
    """States kept for replay, in memory and on disk: 58 kB each."""
    seed: int = 0
    bfloat16: bool = False
    suites: dict[str, float] = field(
        default_factory=lambda: {"low": 0.25, "tall": 0.1, "varied": 0.25, "tabletop": 0.4}
    )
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
