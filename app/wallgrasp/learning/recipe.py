"""The choices that make one training run."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from wallgrasp.learning.methods import Method, Network
from wallgrasp.sim.suites import TRAINING_SEEDS, lay_out
from wallgrasp.wire.errors import InputError

DISCOUNTS = {Network.GUIDED: 0.8, Network.COMPACT: 0.7, Network.PAPER: 0.95}
"""The paper's hardly tells one action from two, and an operator approves each."""
PAPER_LEARNING_RATE = 1e-4
PEAK_LEARNING_RATE = 3e-3
WARM_UP_UPDATES = 100
SEEDS_A_RUN = 2**40
MIX = {
    "low": 0.12,
    "tall": 0.04,
    "varied": 0.13,
    "clutter": 0.2,
    "allround": 0.09,
    "shapes": 0.13,
    "harsh": 0.08,
    "several": 0.1,
    "refuse": 0.02,
    "loaded": 0.01,
    "tabletop": 0.08,
}


@dataclass(frozen=True)
class Recipe:
    minutes: float
    batch_size: int
    capacity: int
    """States kept for replay, in memory and on disk: 59 kB each."""
    seed: int = 0
    bfloat16: bool = False
    suites: dict[str, float] = field(default_factory=MIX.copy)
    """Each suite's share of the scenes acted in."""
    network: Network = Network.GUIDED
    method: Method = Method.KI_DQN
    start_from: Path | None = None
    """Weights for a new run to go on from."""

    def __post_init__(self) -> None:
        for suite in self.suites:
            lay_out(suite, 0)
        if self.guided and self.method is Method.DQN:
            raise InputError("the guided network needs the mask; for dqn, add --network compact")

    @property
    def guided(self) -> bool:
        return self.network is Network.GUIDED

    @property
    def discount(self) -> float:
        return DISCOUNTS[self.network]

    @property
    def identity(self) -> dict[str, object]:
        """What a resumed run may not change."""
        names = {"network": self.network.value, "method": self.method.value}
        start = str(self.start_from or "new weights")
        return {"seed": self.seed, "suites": self.suites, "start": start, **names}

    def learning_rate(self, updates: int, elapsed_s: float) -> float:
        if self.network is Network.PAPER:
            return PAPER_LEARNING_RATE
        return cosine_rate(updates, elapsed_s / (60 * self.minutes))


def cosine_rate(updates: int, done: float) -> float:
    """A short warm-up, then half a cosine down to zero as the share of the time done reaches 1."""
    warmth = min((updates + 1) / WARM_UP_UPDATES, 1)
    return PEAK_LEARNING_RATE * warmth * (1 + math.cos(math.pi * min(done, 1))) / 2


def first_seed(run_seed: int) -> int:
    """Of the scenes that a run trains on."""
    return TRAINING_SEEDS.start + run_seed * SEEDS_A_RUN
