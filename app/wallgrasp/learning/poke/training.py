"""A run that collects random pokes, then trains the poke model. Its folder resumes it."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np
import torch

from wallgrasp.learning.checkpoints import load_checkpoint, save_checkpoint
from wallgrasp.learning.poke.collection import POKES_A_FILE, collect
from wallgrasp.learning.poke.experience import Experience
from wallgrasp.learning.poke.joint import JointLearner
from wallgrasp.learning.recipe import cosine_rate, first_seed
from wallgrasp.learning.workers import Report, finishing
from wallgrasp.policy.networks.weights import save_weights
from wallgrasp.wire.errors import InputError

SAVE_EVERY_S = 10


@dataclass(frozen=True)
class PokeTraining:
    folder: Path
    pokes: int
    minutes: float
    forward_weight: float
    seed: int = 0

    @property
    def weights(self) -> Path:
        return self.folder / "poke.safetensors"

    def run(self, workers: int, stop: Event, report: Report) -> None:
        """Until the time is used or `stop` is set."""
        checkpoint = self.folder / "checkpoint.pt"
        recipe: dict[str, object] = {
            "pokes": self.pokes,
            "λ": self.forward_weight,
            "seed": self.seed,
        }
        saved = (
            load_checkpoint(checkpoint, recipe, torch.device("cpu")) if checkpoint.exists() else {}
        )
        if self.weights.exists() and not saved:
            raise InputError(
                f"{self.folder} holds weights but no checkpoint; train into another folder"
            )
        files = self._collect(workers, stop, report)
        if stop.is_set():
            return

        torch.manual_seed(self.seed)
        rng = np.random.default_rng([self.seed, saved.get("updates", 0)])
        learner = JointLearner(Experience(files), self.forward_weight, rng)
        if saved:
            learner.load_state_dict(saved)
        started_s, done = time.monotonic() - saved.get("elapsed_s", 0), False
        while not done:
            due_s = time.monotonic() + SAVE_EVERY_S
            while (now_s := time.monotonic()) < due_s:
                share = (now_s - started_s) / (60 * self.minutes)
                if done := share >= 1 or stop.is_set():
                    break
                losses = learner.update(cosine_rate(learner.updates, share))
                told = f"L_inv {losses.inverse:.2f}, L_fwd {losses.forward:.2f}"
                report(share, f"{learner.updates:,} updates, {told}")
            state = learner.state_dict() | {"elapsed_s": now_s - started_s}
            save_checkpoint(checkpoint, recipe, state)
            save_weights(learner.average, self.weights)

    def _collect(self, workers: int, stop: Event, report: Report) -> list[Path]:
        store = self.folder / "experience"
        store.mkdir(parents=True, exist_ok=True)
        seeds = range(first_seed(self.seed), first_seed(self.seed) + self.pokes, POKES_A_FILE)
        files = {seed: store / f"{seed}.safetensors" for seed in seeds}
        jobs = [partial(collect, seed, path) for seed, path in files.items() if not path.exists()]
        for count, _ in enumerate(finishing(jobs, workers, stop), len(files) - len(jobs) + 1):
            report(count / len(files), f"{count * POKES_A_FILE:,} pokes collected")
        return list(files.values())
