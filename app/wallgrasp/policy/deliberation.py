"""Chooses the object in a scene, and puts it to the skill that was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.geometry.sag import Action
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.scene import Scene
from wallgrasp.policy.attempts import Attempt, fruitless, misses, was_poked
from wallgrasp.policy.decision import Goal, Outcome, Verdict
from wallgrasp.policy.grasp import Past, choose, insist
from wallgrasp.policy.landing import has_room_to_land
from wallgrasp.policy.poke.freeing import GOOD_Q, place_to_grasp
from wallgrasp.policy.poke.goals import paired
from wallgrasp.policy.poke.ranking import Ranker
from wallgrasp.policy.poke.skill import choose_poke
from wallgrasp.policy.scores import Scores
from wallgrasp.policy.targets import Finds, find_targets
from wallgrasp.policy.vetting import Reach
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import Status


@dataclass(frozen=True, eq=False)
class Deliberation:
    empty: Scene
    """With no target yet."""
    scores: Scores
    options: Options
    attempts: Sequence[Attempt]
    wanted: int
    """How many actions."""
    reach: Reach | None

    def grasping(self, ranker: Ranker) -> Outcome:
        """The most promising object's; or, if none has an action, a poke that leads to one."""
        guards, options = self._finds.guards, self.options
        no_q = np.zeros((len(options.angles_deg), *ACTION_GRID.shape), np.float32)
        nothing = Outcome(self._no_target(), self.empty, no_q)
        best = max(map(self._grasp, guards), key=_promise, default=nothing)
        if options.action or not options.may_poke or self._will_do(best):
            return best
        for guard in guards:
            if not guard.target.doubt and (
                goal := place_to_grasp(
                    guard, options.angles_rad, self._imagined_q, _shovel_q(best.verdict)
                )
            ):
                freeing = self._poke(guard, goal, ranker)
                if freeing.verdict.choices:
                    return freeing
        return best

    def poking(self, ranker: Ranker, pictured_m: Sequence[Outline] | None) -> Outcome:
        """`pictured_m` are the outlines in a goal picture, if the goal is one."""
        guards, asked = self._finds.guards, self.options.goal
        if not guards:
            return Outcome(self._no_target(), self.empty, None)
        if asked and asked.outline_m is None:
            way = asked.to_displacement()
            goal = Goal(way.applied_to(guards[0].target.outline_m), way)
            return self._poke(guards[0], goal, ranker)
        outlines_m = [masks.hull(np.array(asked.outline_m))] if asked else pictured_m or ()
        if pair := paired(guards, outlines_m):
            outcome = self._poke(*pair, ranker)
            if (
                outcome.verdict.status is Status.AT_GOAL
                and len(outlines_m) > len(guards)
                and self.options.wanted_m is None
            ):
                reason = "The object is at the goal, but the goal picture shows more objects."
                return outcome._replace(verdict=replace(outcome.verdict, reason=reason))
            return outcome
        reason = (
            "No object in the workspace has the shape of the goal."
            if outlines_m
            else "The goal picture shows no flat object in the workspace."
        )
        return Outcome(Verdict(Status.NO_TARGET, reason), self.empty, None)

    @cached_property
    def _finds(self) -> Finds:
        return find_targets(self.empty, self.scores.flat, self.options.wanted_m)

    @cached_property
    def _excluded(self) -> list[Action]:
        return [each.to_action() for each in self.options.exclude]

    def _grasp(self, guard: Guard) -> Outcome:
        angles_rad, values = self.options.angles_rad, self.scores.appraise(guard)
        tried = self._excluded + fruitless(self.attempts, guard.target)
        past = Past(tried, misses(self.attempts, guard.target))
        verdict = choose(guard, values, angles_rad, past, self.wanted, self.reach)
        if own := self.options.action:
            verdict = insist(guard, values, angles_rad, past, own.to_action(), self.reach, verdict)
        return Outcome(verdict, guard.scene, values.q * has_room_to_land(guard, angles_rad))

    def _will_do(self, outcome: Outcome) -> bool:
        """Once pokes have begun to free an object, a push or a miss would undo them."""
        choices, target = outcome.verdict.choices, outcome.scene.target
        if not (choices and target):
            return False
        return _shovel_q(outcome.verdict) >= GOOD_Q or not was_poked(self.attempts, target)

    def _imagined_q(self, guard: Guard) -> float:
        values, angles_rad = self.scores.appraise(guard), self.options.angles_rad
        return _shovel_q(choose(guard, values, angles_rad, Past((), 0), 1, self.reach))

    def _poke(self, guard: Guard, goal: Goal, ranker: Ranker) -> Outcome:
        verdict = choose_poke(guard, goal, ranker, self._excluded, self.wanted, self.reach)
        return Outcome(verdict, guard.scene, None)

    def _no_target(self) -> Verdict:
        where = "in the workspace" if self.options.wanted_m is None else "at the point chosen"
        nothing = "No flat object, 1 to 6 cm thick, 8 to 28 cm across and with nothing on it, lies"
        return Verdict(Status.NO_TARGET, " ".join(self._finds.dismissed) or f"{nothing} {where}.")


def _shovel_q(verdict: Verdict) -> float:
    """Of the best action, if it is meant to grasp."""
    return verdict.choices[0].q if verdict.choices and verdict.choices[0].expects_grasp else 0.0


def _promise(outcome: Outcome) -> tuple[float, bool]:
    """Ranks objects by their best safe action, then by whether they are at least free to move."""
    choices, target = outcome.verdict.choices, outcome.scene.target
    return choices[0].q if choices else 0.0, not (target and target.doubt)
