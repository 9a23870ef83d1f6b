"""From a Frame to guarded actions. The server, the command and the evaluation all decide here."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.site import Site
from wallgrasp.guard.changes import change_in_the_way, without_new_specks
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.heightmap import survey
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import NotATargetError, confirm_target
from wallgrasp.policy.attempts import Attempt, fruitless
from wallgrasp.policy.decision import Choice, Decision, Verdict
from wallgrasp.policy.grasp import Reach, choose, objection_to
from wallgrasp.policy.landing import has_room_to_land
from wallgrasp.policy.network import QNetwork
from wallgrasp.policy.ranking import ranked_q
from wallgrasp.policy.rehearsal import rehearsal_frame
from wallgrasp.policy.scores import Scores, score
from wallgrasp.policy.targets import doubted_if_unsure, suggestions
from wallgrasp.policy.view import view_of
from wallgrasp.policy.weights import SHIPPED, load_weights, weights_name
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import Status

ALTERNATIVES = 3
MAX_OBJECTS_TRIED = 4


class _Outcome(NamedTuple):
    """What could be done with one object."""

    verdict: Verdict
    scene: Scene
    q_maps: Field


class Planner:
    """Keeps no state between calls, so any number of threads may share one."""

    def __init__(self, network: QNetwork, name: str) -> None:
        self._network, self.name = network.frozen(), name

    @classmethod
    def load(cls, weights: Path | None = None) -> Self:
        """The planner of a weight file, by default the shipped one, ready at full speed."""
        path = weights or SHIPPED
        planner = cls(load_weights(path), weights_name(path))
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
    ) -> Decision:
        """Raises `InputError` for a frame whose depth and pose disagree."""
        clock_s = [time.perf_counter()]
        site = options.applied_to(site)
        chart = survey(frame, site)
        clock_s.append(time.perf_counter())
        angles_rad = [math.radians(angle_deg) for angle_deg in options.angles_deg]
        scores = score(self._network, view_of(chart), angles_rad)
        clock_s.append(time.perf_counter())

        empty, outcomes = Scene(chart, site, None, scores.standing), []
        doubts: list[str] = []
        for guard in _guards(empty, scores, options.target_m, doubts):
            tried = [each.to_action() for each in options.exclude]
            tried += fruitless(attempts, guard.target)
            ranked = replace(scores, q=ranked_q(scores, guard, angles_rad))
            verdict = choose(guard, ranked, angles_rad, tried, 1 + alternatives, reach)
            q_maps = ranked.q * has_room_to_land(guard, angles_rad)
            outcomes.append(_Outcome(verdict, guard.scene, q_maps))
        nothing = _Outcome(_no_target(options, doubts), empty, scores.q)
        verdict, scene, q_maps = max(outcomes, key=_promise, default=nothing)
        clock_s.append(time.perf_counter())

        spans_s = [end - start for start, end in pairwise(clock_s)]
        timings_ms = dict(
            zip(
                ("height_map", "network", "guard"),
                np.round(np.multiply(spans_s, 1000), 2).tolist(),
                strict=True,
            )
        )
        return Decision(verdict, scene, options, q_maps, self.name, timings_ms)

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
        scores = score(self._network, view_of(chart), [action.angle_rad])
        # A wall of a few millimetres can go without any cell's changing by more than the noise.
        if math.isfinite(before.gap_m(action.direction)) and math.isinf(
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
        target = replace(target, extent=target.extent | before.target.extent)
        return objection_to(choice, Guard(replace(before, map=chart, target=target), target), reach)


def _guards(
    empty: Scene, scores: Scores, wanted_m: tuple[float, float] | None, doubts: list[str]
) -> Iterator[Guard]:
    """A guard for each suggested object that geometry confirms; the others add to `doubts`."""
    for patch in list(suggestions(scores, empty.map, wanted_m))[:MAX_OBJECTS_TRIED]:
        try:
            target = confirm_target(empty.map, patch, scores.standing)
        except NotATargetError as doubt:
            x_m, y_m = masks.points_m(patch).mean(axis=0)
            doubts.append(f"The thing at ({x_m:.2f}, {y_m:.2f}) m {doubt}.")
        else:
            target = doubted_if_unsure(target, scores, empty.map)
            yield Guard(replace(empty, target=target), target)


def _promise(outcome: _Outcome) -> tuple[float, bool]:
    """Ranks objects by their best safe action, then by whether they are at least free to move."""
    choices, target = outcome.verdict.choices, outcome.scene.target
    return choices[0].q if choices else 0.0, not (target and target.doubt)


def _no_target(options: Options, doubts: list[str]) -> Verdict:
    where = "in the workspace" if options.target_m is None else "at target_m"
    nothing = (
        f"No flat object, 1 to 6 cm thick, 8 to 28 cm across and with nothing on it, lies {where}."
    )
    return Verdict(Status.NO_TARGET, " ".join(doubts) or nothing)
