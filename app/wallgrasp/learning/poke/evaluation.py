"""Plays whole jobs of poking an object to a goal picture, and sums them up."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import fmean, median

from wallgrasp.geometry.site import Site
from wallgrasp.learning.evaluation import Estimate, share_of
from wallgrasp.learning.poke.players import player_of
from wallgrasp.perception.frame import GoalPicture
from wallgrasp.perception.matching import match
from wallgrasp.sim.cell import APRON_M
from wallgrasp.sim.episode import MAX_ACTIONS, Episode
from wallgrasp.sim.goals import lay_goal

WITHIN_M, WITHIN_DEG = 0.015, 10.0
SYMMETRY_M = 0.0001
"""A true outline is taken to be turned by less only if that fits it this well."""


@dataclass(frozen=True)
class Job:
    seed: int
    pokes: int
    collisions: int
    distance_m: float
    turn_deg: float
    """Both are the truth, at the end."""

    @property
    def reached(self) -> bool:
        return self.distance_m <= WITHIN_M and self.turn_deg <= WITHIN_DEG and not self.collisions


@dataclass(frozen=True)
class Summary:
    goals: int
    reached: Estimate
    pokes: float
    """The mean, over all goals."""
    distance_m: float
    turn_deg: float
    """The medians."""
    collisions: int


def play_goals(policy: str, weights: Path, reach: str, seeds: Iterable[int]) -> list[Job]:
    """One worker's share."""
    player, site, jobs = player_of(policy, weights), Site(apron_m=APRON_M), []
    for seed in seeds:
        start, goal = lay_goal(reach, seed)
        # Another seed for the goal's picture, or it would have the same noise as the first look.
        frame = Episode(replace(goal, seed=goal.seed + 1), site).camera.capture()
        picture = GoalPicture(frame.depth, frame.color)
        episode, goal_m = Episode(start, site), goal.objects[0].outline_m
        turns = islice(player(episode, picture, goal_m), MAX_ACTIONS)
        collided = [episode.attempt(turn.action, turn.motion).collided for turn in turns]
        left = match(episode.outlines_m()[0], goal_m, SYMMETRY_M).displacement
        turn_deg = abs(math.degrees(left.turn_rad))
        jobs.append(Job(seed, len(collided), sum(collided), left.distance_m, turn_deg))
    return jobs


def summarise(jobs: Sequence[Job]) -> Summary:
    return Summary(
        goals=len(jobs),
        reached=share_of([job.reached for job in jobs]),
        pokes=fmean(job.pokes for job in jobs),
        distance_m=median(job.distance_m for job in jobs),
        turn_deg=median(job.turn_deg for job in jobs),
        collisions=sum(job.collisions for job in jobs),
    )
