"""Plays whole episodes in the simulated cell, park to drop-off, and sums them up."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from wallgrasp.learning.players import BASELINES, Player, planner_player
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.cell import simulated_site
from wallgrasp.sim.episode import MAX_ACTIONS, Episode
from wallgrasp.sim.suites import lay_out

RESAMPLES = 2000
CHANCE_BINS = 5


@dataclass(frozen=True)
class Trial:
    seed: int
    grasped: bool
    actions: int
    collisions: int
    peak_force_n: float
    refusal: str | None
    """Why the player stopped short. A refusal counts as a failure."""
    grasp_chances: tuple[float, ...] = ()
    """What the player stated for each action, if it states any."""


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Summary:
    scenes: int
    lenient: Estimate
    """The share of scenes grasped within the episode's actions."""
    strict: Estimate
    """The share grasped with no collision on the way."""
    actions_per_grasp: Estimate | None
    """All actions, in failed episodes too, over all grasps."""
    collided: Estimate
    """The share of scenes with a collision."""
    collisions: int
    refusals: int
    peak_force_n: float
    chance_error: float | None
    """How far stated chances of a grasp are from the observed rate, over `CHANCE_BINS` ranges."""


def play(player: Player, suite: str, seed: int) -> Trial:
    episode = Episode(lay_out(suite, seed), simulated_site())
    grasped, actions, collisions, peak_force_n, refusal = False, 0, 0, 0.0, None
    turns, chances = player(episode), []
    while not grasped and actions < MAX_ACTIONS:
        if isinstance(turn := next(turns), str):
            refusal = turn
            break
        if turn.grasp_chance is not None:
            chances.append(turn.grasp_chance)
        outcome = episode.attempt(turn.action, turn.motion)
        grasped, actions, collisions = outcome.grasped, actions + 1, collisions + outcome.collided
        peak_force_n = max(peak_force_n, outcome.peak_force_n)
    return Trial(seed, grasped, actions, collisions, peak_force_n, refusal, tuple(chances))


def play_all(
    policy: str | Path, suite: str, seeds: Sequence[int], use_color: bool = True
) -> list[Trial]:
    """One worker's share. `policy` is a weight file or the name of a baseline."""
    player = (
        BASELINES[policy]
        if isinstance(policy, str)
        else planner_player(Planner.load(policy), use_color=use_color)
    )
    return [play(player, suite, seed) for seed in seeds]


def summarise(trials: Sequence[Trial]) -> Summary:
    grasped = np.array([trial.grasped for trial in trials])
    collisions = np.array([trial.collisions for trial in trials])
    actions = np.array([trial.actions for trial in trials])
    per_grasp = None
    if grasped.any():
        draws = np.random.default_rng(0).integers(len(trials), size=(RESAMPLES, len(trials)))
        ratios = actions[draws].sum(axis=1) / grasped[draws].sum(axis=1).clip(1)
        per_grasp = Estimate(
            float(actions.sum() / grasped.sum()), *np.quantile(ratios, (0.025, 0.975)).tolist()
        )
    return Summary(
        scenes=len(trials),
        lenient=_share(grasped.tolist()),
        strict=_share((grasped & (collisions == 0)).tolist()),
        actions_per_grasp=per_grasp,
        collided=_share((collisions > 0).tolist()),
        collisions=int(collisions.sum()),
        refusals=sum(trial.refusal is not None for trial in trials),
        peak_force_n=max(trial.peak_force_n for trial in trials),
        chance_error=_chance_error(trials),
    )


def _chance_error(trials: Sequence[Trial]) -> float | None:
    """The expected calibration error. Only an episode's last action can have grasped."""
    stated = np.array([chance for trial in trials for chance in trial.grasp_chances])
    observed = [
        trial.grasped and turn == trial.actions
        for trial in trials
        for turn in range(1, len(trial.grasp_chances) + 1)
    ]
    if not observed:
        return None
    bins = np.minimum(stated * CHANCE_BINS, CHANCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, stated - observed)).sum() / len(stated))


def _share(outcomes: Sequence[bool]) -> Estimate:
    interval = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return Estimate(sum(outcomes) / len(outcomes), float(interval.low), float(interval.high))
