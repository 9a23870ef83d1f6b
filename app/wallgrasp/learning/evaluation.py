"""Plays whole episodes in the simulated cell, park to drop-off, and sums them up."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from wallgrasp.geometry.site import Site
from wallgrasp.geometry.tool import Tool
from wallgrasp.learning.players import BASELINES, Player, greedy_player, planner_player
from wallgrasp.learning.search import shortest_solution
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.weights import load_weights
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.cell import simulated_site
from wallgrasp.sim.episode import MAX_ACTIONS, Episode
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.suites import lay_out
from wallgrasp.wire.errors import InputError

RESAMPLES = 2000
CHANCE_BINS = 5


@dataclass(frozen=True)
class Conditions:
    use_color: bool = True
    guarded: bool = True
    may_poke: bool = False
    excusing: bool = False
    """Whether to search each refused scene for a solution, and excuse it if there is none."""
    tool: Tool = field(default_factory=Tool)
    altered: Callable[[Layout], Layout] = lambda layout: layout


@dataclass(frozen=True)
class Trial:
    seed: int
    grasped: bool
    actions: int
    collisions: int
    peak_force_n: float
    refusal: str | None
    """Why the player stopped short. A refusal counts as a failure, unless it is excused."""
    grasp_chances: tuple[float, ...] = ()
    """What the player stated for each action, if it states any."""
    excused: bool = False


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
    excused: int
    """Scenes that are left out of the shares, unless all are."""
    untouched: Estimate
    """The share of scenes with no action at all."""
    peak_force_n: float
    chance_error: float | None
    """How far stated chances of a grasp are from the observed rate, over `CHANCE_BINS` ranges."""


def play(player: Player, episode: Episode, seed: int) -> Trial:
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
    policy: str | Path, suite: str, seeds: Iterable[int], conditions: Conditions | None = None
) -> list[Trial]:
    """One worker's share. `policy` is a weight file or the name of a baseline."""
    conditions = conditions or Conditions()
    player, trials = _player(policy, conditions), []
    for seed in seeds:
        layout = conditions.altered(lay_out(suite, seed))
        trial = play(player, Episode(layout, simulated_site(conditions.tool)), seed)
        if conditions.excusing and trial.refusal and not trial.collisions:
            solution = shortest_solution(Episode(layout, Site(conditions.tool)))
            trial = replace(trial, excused=solution is None)
        trials.append(trial)
    return trials


def _player(policy: str | Path, conditions: Conditions) -> Player:
    if isinstance(policy, str):
        return BASELINES[policy]
    if conditions.guarded:
        return planner_player(
            Planner.load(policy), use_color=conditions.use_color, may_poke=conditions.may_poke
        )
    if not isinstance(network := load_weights(policy), DenseNetwork):
        raise InputError("only the compact and the paper's network can be played without the guard")
    return greedy_player(network.frozen(), use_color=conditions.use_color)


def summarise(played: Sequence[Trial]) -> Summary:
    trials = [trial for trial in played if not trial.excused] or played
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
        scenes=len(played),
        lenient=share_of(grasped.tolist()),
        strict=share_of((grasped & (collisions == 0)).tolist()),
        actions_per_grasp=per_grasp,
        collided=share_of((collisions > 0).tolist()),
        collisions=int(collisions.sum()),
        refusals=sum(trial.refusal is not None for trial in played),
        excused=sum(trial.excused for trial in played),
        untouched=share_of([trial.actions == 0 for trial in played]),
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


def share_of(outcomes: Sequence[bool]) -> Estimate:
    interval = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return Estimate(sum(outcomes) / len(outcomes), float(interval.low), float(interval.high))
