"""A training run: workers collect while the learner updates. Its folder can resume it."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from statistics import fmean
from threading import Event

import safetensors.torch
import torch

from wallgrasp.learning.checkpoints import load_checkpoint, save_checkpoint
from wallgrasp.learning.collection import SEEDS_A_SCENE, collect
from wallgrasp.learning.curves import Point, write_curves
from wallgrasp.learning.evaluation import Conditions, play_all, summarise
from wallgrasp.learning.experience import NONE, Experience
from wallgrasp.learning.recipe import Recipe, first_seed
from wallgrasp.learning.replay import Replay
from wallgrasp.learning.start import first_network, learner_of
from wallgrasp.learning.workers import Report, working
from wallgrasp.policy.networks.weights import NETWORKS, save_weights
from wallgrasp.sim.suites import VALIDATION_SEEDS
from wallgrasp.wire.errors import InputError

SCENES_A_JOB = 4
MAX_REUSE = 60
"""The learner waits for the workers once it has drawn each state this often on average."""
SAVE_EVERY_S = 10
CURVE_POINTS = 10
VALIDATION_SCENES = 50
VALIDATION_SHARE = 0.15
"""Of one worker's time. A policy that never grasps takes many times as long over each scene."""


class Training:
    """Starts a run in an empty folder, or resumes the one that is there."""

    def __init__(self, recipe: Recipe, folder: Path) -> None:
        self.recipe, self.folder = recipe, folder
        self.weights = folder / "kidqn.safetensors"
        self.now = Point()
        self._checkpoint, self._shard_folder = folder / "checkpoint.pt", folder / "experience"
        self._points: list[Point] = []
        self._shards: deque[tuple[Path, int]] = deque()
        self._next_seed = first_seed(recipe.seed)
        self._validations: deque[Point] = deque()
        self._greedy_grasps: deque[bool] = deque(maxlen=100)

        torch.manual_seed(recipe.seed)
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        network = NETWORKS[recipe.network]() if self._checkpoint.exists() else first_network(recipe)
        network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._learner = learner_of(network, Replay(recipe.capacity, device), recipe)
        self._shard_folder.mkdir(parents=True, exist_ok=True)
        if self._checkpoint.exists():
            self._resume(device)
        elif self.weights.exists():
            raise InputError(f"{folder} holds weights but no checkpoint; train into another folder")

    def run(self, workers: int, stop: Event, report: Report) -> None:
        """Train until the recipe's time is used or `stop` is set, and save."""
        recipe, learner = self.recipe, self._learner
        saved_s, started_s = time.monotonic(), time.monotonic() - 60 * self.now.minutes
        self._save()
        drawn = 0
        with working(self._next_job, workers) as take:
            while self.now.minutes < recipe.minutes and not stop.is_set():
                starved = drawn >= MAX_REUSE * learner.replay.added
                while result := take(0.2 if starved else 0):
                    self._receive(result)
                    starved = False
                before, elapsed_s = self.now, time.monotonic() - started_s
                self.now = replace(before, minutes=elapsed_s / 60)
                if not starved and len(learner.replay):
                    errors = learner.update(recipe.learning_rate(learner.updates, elapsed_s))
                    drawn += recipe.batch_size
                    self.now = replace(
                        self.now,
                        updates=learner.updates,
                        q_error=_smoothed(before.q_error, errors.q_error),
                        mark_loss=_smoothed(before.mark_loss, errors.mark_loss),
                    )
                if self._curve_step(before) < self._curve_step(self.now) < CURVE_POINTS:
                    self._save()
                    self._validations.append(self.now)
                elif time.monotonic() > saved_s + SAVE_EVERY_S:
                    saved_s = time.monotonic()
                    self._save()
                report(self.now.minutes / recipe.minutes, self.now.told)
            self._save()
        if not stop.is_set() and (not self._points or self._points[-1].minutes < self.now.minutes):
            self._receive(self._validation(self.now)())
            report(self.now.minutes / recipe.minutes, self.now.told)
        self._save()

    def _curve_step(self, point: Point) -> int:
        return int(CURVE_POINTS * point.minutes / self.recipe.minutes)

    def _next_job(self) -> Callable[[], Path | Point]:
        if self._validations:
            return self._validation(self._validations.popleft())
        seed = self._next_seed
        self._next_seed += SCENES_A_JOB * SEEDS_A_SCENE
        shard = self._shard_folder / f"{seed}.safetensors"
        return partial(collect, self.weights, self.recipe, seed, SCENES_A_JOB, shard)

    def _validation(self, point: Point) -> Callable[[], Point]:
        allowed_s = VALIDATION_SHARE * 60 * self.recipe.minutes / CURVE_POINTS
        return partial(_validate, self.weights, point, allowed_s, self.recipe.guided)

    def _receive(self, result: Path | Point) -> None:
        if isinstance(result, Point):
            self._points = sorted([*self._points, result], key=lambda point: point.minutes)
            self.now = replace(
                self.now,
                strict=result.strict,
                lenient=result.lenient,
                actions_per_grasp=result.actions_per_grasp,
            )
            write_curves(self._points, self.folder)
        else:
            experience = self._remember(result)
            tried = experience.cells != NONE
            self._greedy_grasps.extend(experience.grasped[tried[:, 0], 0].tolist())
            self.now = replace(
                self.now,
                actions_tried=self.now.actions_tried + int(tried.sum()),
                grasp_rate=fmean(self._greedy_grasps or [math.nan]),
            )

    def _remember(self, shard: Path) -> Experience:
        """Add a file of experience to the replay."""
        replay, experience = self._learner.replay, Experience(**safetensors.torch.load_file(shard))
        replay.add(experience)
        self._shards.append((shard, replay.added))
        while self._shards[0][1] <= replay.added - replay.capacity:
            self._shards.popleft()[0].unlink()
        return experience

    def _save(self) -> None:
        progress = {
            "next_seed": self._next_seed,
            "now": asdict(self.now),
            "points": [asdict(point) for point in self._points],
        }
        save_checkpoint(
            self._checkpoint, self.recipe.identity, self._learner.state_dict() | progress
        )
        save_weights(self._learner.average, self.weights)

    def _resume(self, device: torch.device) -> None:
        checkpoint = load_checkpoint(self._checkpoint, self.recipe.identity, device)
        self.now, self._next_seed = Point(**checkpoint["now"]), checkpoint["next_seed"]
        self._learner.load_state_dict(checkpoint | {"updates": self.now.updates})
        self._points = [Point(**point) for point in checkpoint["points"]]
        for shard in sorted(
            self._shard_folder.glob("*.safetensors"), key=lambda path: int(path.stem)
        ):
            self._remember(shard)
            self._next_seed = max(self._next_seed, int(shard.stem) + SCENES_A_JOB * SEEDS_A_SCENE)


def _validate(weights: Path, point: Point, allowed_s: float, guarded: bool) -> Point:
    due_s, (first, *more) = time.monotonic() + allowed_s, VALIDATION_SEEDS[:VALIDATION_SCENES]
    seeds = chain([first], takewhile(lambda _: time.monotonic() < due_s, more))
    summary = summarise(play_all(weights, "low", seeds, Conditions(guarded=guarded)))
    per_grasp = summary.actions_per_grasp.value if summary.actions_per_grasp else math.nan
    return replace(
        point,
        scenes=summary.scenes,
        strict=summary.strict.value,
        lenient=summary.lenient.value,
        actions_per_grasp=per_grasp,
    )


def _smoothed(average: float, value: float) -> float:
    return value if math.isnan(average) else average + 0.01 * (value - average)
