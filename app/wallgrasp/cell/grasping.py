"""Looks with the cell's camera, and turns the planner's choices into Plans."""

import math
from dataclasses import dataclass, replace
from functools import partial

from wallgrasp.cell.proposals import Look, Plan
from wallgrasp.cell.rig import Rig
from wallgrasp.geometry.site import Site
from wallgrasp.perception.frame import Frame
from wallgrasp.policy.planner import Planner
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options, Tried
from wallgrasp.wire.prediction import Prediction


@dataclass(frozen=True)
class Grasping:
    planner: Planner
    rig: Rig

    def predict_uploaded(self, frame: Frame, options: Options) -> Prediction:
        """The frame may show any table, so the cell's apron, zones and arm do not apply."""
        site = Site(self.rig.site.tool, self.rig.site.pace)
        return self.planner.decide(frame, options, site).prediction()

    def look(self, options: Options) -> Look:
        frame = self.rig.require_camera().capture()
        decision = self.planner.decide(frame, options, self.rig.site, self.rig.reach)
        return Look(frame, options, decision, 0, decision.prediction())

    def next_best(self, look: Look) -> Look:
        """The choice after this one, from a new look once this look's choices have run out."""
        rank, choices = look.rank + 1, look.decision.choices
        if rank < len(choices):
            return replace(look, rank=rank, prediction=look.decision.prediction(rank))
        rejected = (
            Tried(x_m=action.x_m, y_m=action.y_m, angle_deg=math.degrees(action.angle_rad))
            for action in (choice.action for choice in choices)
        )
        exclude = (*look.options.exclude, *rejected)
        return self.look(look.options.model_copy(update={"exclude": exclude}))

    def plan(self, look: Look) -> Plan | None:
        if look.prediction.action is None:
            return None
        choice = look.decision.choices[look.rank]
        return Plan(choice.motion, partial(self.planner.recheck, look.decision, choice))


def refuse_loosening(options: Options, site: Site) -> None:
    """What the arm takes on trust is declared in the cell's settings, never by a request."""
    if options.apron_m is not None and options.apron_m > site.apron_m:
        raise InputError(
            f"options: apron_m is {options.apron_m:g}, wider than this cell's {site.apron_m:g}; "
            "a proposal may only narrow it. Change site.apron_m in cell.toml"
        )
    if options.fixtures is not None:
        raise InputError(
            "options: a proposal cannot declare fixtures, since the arm would rely on them unseen. "
            "List them under site.fixtures in cell.toml"
        )
