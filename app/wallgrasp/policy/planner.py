"""From a Frame to guarded actions. The server, the command and the evaluation all decide here."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from wallgrasp.geometry.arrays import Field
from wallgrasp.geometry.grid import ACTION_GRID
from wallgrasp.geometry.site import Site
from wallgrasp.guard.changes import change_in_the_way, without_new_specks
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.frame import Frame
from wallgrasp.perception.heightmap import survey
from wallgrasp.perception.loads import SHADOW_CELLS
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import NotATargetError, confirm_target
from wallgrasp.policy.attempts import Attempt, fruitless, misses
from wallgrasp.policy.decision import Choice, Decision, Verdict
from wallgrasp.policy.grasp import Past, Reach, choose, insist, objection_to
from wallgrasp.policy.landing import has_room_to_land
from wallgrasp.policy.network import QNetwork
from wallgrasp.policy.rehearsal import rehearsal_frame
from wallgrasp.policy.targets import find_targets
from wallgrasp.policy.view import view_of
from wallgrasp.policy.weights import SHIPPED, load_weights, weights_name
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import Status

ALTERNATIVES = 3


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
        scores = self._network.score(view_of(chart), angles_rad)
        clock_s.append(time.perf_counter())

        empty, outcomes = Scene(chart, site, None, scores.standing), []
        finds = find_targets(empty, scores.flat, options.wanted_m)
        for guard in finds.guards:
            tried = [each.to_action() for each in options.exclude]
            tried += fruitless(attempts, guard.target)
            values = scores.appraise(guard)
            past = Past(tried, misses(attempts, guard.target))
            verdict = choose(guard, values, angles_rad, past, 1 + alternatives, reach)
            if options.action:
                asked = options.action.to_action()
                verdict = insist(guard, values, angles_rad, past, asked, reach, verdict)
            q_maps = values.q * has_room_to_land(guard, angles_rad)
            outcomes.append(_Outcome(verdict, guard.scene, q_maps))
        no_q = np.zeros((len(angles_rad), *ACTION_GRID.shape), np.float32)
        nothing = _Outcome(_no_target(options, finds.dismissed), empty, no_q)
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
        return Decision(verdict, scene, frame.camera, options, q_maps, self.name, timings_ms)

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
        scores = self._network.score(view_of(chart), [action.angle_rad])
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
        newly_hidden = target.hidden & ~masks.grown(before.target.hidden, masks.EDGE_ERROR_M)
        if np.count_nonzero(newly_hidden) >= SHADOW_CELLS:
            return "something now hides part of the target"
        target = replace(target, extent=target.extent | before.target.extent)
        return objection_to(choice, Guard(replace(before, map=chart, target=target), target), reach)


def _promise(outcome: _Outcome) -> tuple[float, bool]:
    """Ranks objects by their best safe action, then by whether they are at least free to move."""
    choices, target = outcome.verdict.choices, outcome.scene.target
    return choices[0].q if choices else 0.0, not (target and target.doubt)


def _no_target(options: Options, doubts: list[str]) -> Verdict:
    where = "in the workspace" if options.wanted_m is None else "at the point chosen"
    nothing = (
        f"No flat object, 1 to 6 cm thick, 8 to 28 cm across and with nothing on it, lies {where}."
    )
    return Verdict(Status.NO_TARGET, " ".join(doubts) or nothing)
