"""From a Frame to guarded actions. The server, the command and the evaluation all decide here."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.poke import Poke
from wallgrasp.geometry.site import Site
from wallgrasp.guard.changes import change_in_the_way, without_new_specks
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.frame import Frame, GoalPicture
from wallgrasp.perception.heightmap import HeightMap, survey
from wallgrasp.perception.loads import SHADOW_CELLS
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import NotATargetError, confirm_target
from wallgrasp.perception.tips import mistaken_tips
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.decision import Choice, Decision
from wallgrasp.policy.deliberation import Deliberation
from wallgrasp.policy.models import (
    SHIPPED,
    SHIPPED_POKE,
    load_move_model,
    load_scorer,
    weights_name,
)
from wallgrasp.policy.poke.ranking import Ranker, looking_ahead
from wallgrasp.policy.rehearsal import rehearsal_frame
from wallgrasp.policy.scores import Scorer, Scores
from wallgrasp.policy.targets import find_targets
from wallgrasp.policy.vetting import Reach, objection_to
from wallgrasp.policy.view import view_of
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options

ALTERNATIVES = 3
STAGES = ("height_map", "network", "guard")


class Planner:
    """Keeps no state between calls, so any number of threads may share one."""

    def __init__(self, network: Scorer, name: str, ranker: Ranker, poke_name: str) -> None:
        self._network, self.name = network, name
        self._ranker, self.poke_name = ranker, poke_name

    @classmethod
    def load(cls, weights: Path | None = None, poke_weights: Path | None = None) -> Self:
        """The planner of two weight files, by default the shipped ones, ready at full speed."""
        path, poke_path = weights or SHIPPED, poke_weights or SHIPPED_POKE
        ranker = partial(looking_ahead, load_move_model(poke_path))
        planner = cls(load_scorer(path), weights_name(path), ranker, weights_name(poke_path))
        planner.decide(rehearsal_frame(), Options(), Site(apron_m=0.3))
        return planner

    def decide(
        self,
        frame: Frame,
        options: Options,
        site: Site,
        reach: Reach | None = None,
        alternatives: int = ALTERNATIVES,
        attempts: Sequence[Attempt] = (),
        goal: GoalPicture | None = None,
    ) -> Decision:
        """Raises `InputError` for a frame whose depth and pose disagree, or a goal out of place."""
        options.require_one_goal(pictured=goal is not None)
        clock_s = [time.perf_counter()]
        site = options.applied_to(site)
        chart = survey(frame, site)
        clock_s.append(time.perf_counter())
        scores = self._score(chart, options.angles_rad)
        clock_s.append(time.perf_counter())

        empty = Scene(chart, site, None, scores.standing)
        thought = Deliberation(empty, scores, options, attempts, 1 + alternatives, reach)
        if options.skill == "poke":
            outcome = thought.poking(
                self._ranker, self._goals_in(goal, frame, site) if goal else None
            )
        else:
            outcome = thought.grasping(self._ranker)
        clock_s.append(time.perf_counter())

        spans_ms = (round(1000 * (end - start), 2) for start, end in pairwise(clock_s))
        model = self.name if outcome.skill == "grasp" else self.poke_name
        return Decision(
            outcome, frame.camera, options, model, dict(zip(STAGES, spans_ms, strict=True))
        )

    def outlines_in(self, chart: HeightMap, site: Site) -> list[Outline]:
        """Of the flat objects in a height map."""
        scores = self._score(chart, [0.0])
        guards = find_targets(Scene(chart, site, None, scores.standing), scores.flat).guards
        return [guard.target.outline_m for guard in guards]

    def _score(self, chart: HeightMap, angles_rad: Sequence[float]) -> Scores:
        scores = self._network.score(view_of(chart), angles_rad)
        tips = mistaken_tips(chart, scores.flat > 0.5, scores.standing)
        return replace(scores, flat=np.maximum(scores.flat, tips), standing=scores.standing & ~tips)

    def _goals_in(self, goal: GoalPicture, frame: Frame, site: Site) -> list[Outline]:
        try:
            return self.outlines_in(survey(goal.seen_by(frame.camera), site), site)
        except InputError as error:
            raise InputError(f"goal_depth: {error}") from None

    def recheck(
        self, decision: Decision, choice: Choice, frame: Frame, reach: Reach | None = None
    ) -> str | None:
        """Why a choice made on an earlier look must not run now, or None if it may."""
        before, action = decision.scene, choice.action
        if before.target is None:
            return "there was no target"
        chart = survey(frame, before.site)
        if change := change_in_the_way(before, before.target, action, chart):
            return change
        scores = self._score(chart, [action.angle_rad])
        # A wall of a few millimetres can go without any cell's changing by more than the noise.
        relies = not isinstance(action, Poke) and math.isfinite(before.gap_m(action.direction))
        if relies and math.isinf(
            Scene(chart, before.site, before.target, scores.standing).gap_m(action.direction)
        ):
            return "the wall has gone"
        chart = without_new_specks(before.map, chart)
        # The heights are as they were, so the first look's outline still holds. Drawing it afresh
        # would let a few millimetres of noise refuse an action that just fitted.
        try:
            target = confirm_target(chart, masks.shrunk(before.target.mask, 0.005), before.standing)
        except NotATargetError as doubt:
            return f"the target {doubt}"
        newly_hidden = target.hidden & ~masks.grown(before.target.hidden, masks.EDGE_ERROR_M)
        if np.count_nonzero(newly_hidden) >= SHADOW_CELLS:
            return "something now hides part of the target"
        target = replace(target, extent=target.extent | before.target.extent)
        return objection_to(choice, Guard(replace(before, map=chart, target=target), target), reach)
