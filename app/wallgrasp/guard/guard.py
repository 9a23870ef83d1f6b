"""The guard: sweeps the tool and a held object through a whole Motion, both endings included."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from wallgrasp.geometry.arrays import Transform, Vector
from wallgrasp.geometry.motion import Grip, Motion, Phase, Push, Shift, Shut, Step, Travel
from wallgrasp.geometry.poses import at_height, facing, shifted
from wallgrasp.geometry.sag import Action
from wallgrasp.guard import bodies
from wallgrasp.guard.obstacles import SIDE_MARGIN_M, Obstacles, find_obstacles
from wallgrasp.guard.pushing import push_objection
from wallgrasp.guard.sweep import first_hit, ground_covered
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import Target

ON_THE_WAY_IN = {Phase.APPROACH, Phase.DESCEND, Phase.TOUCH_DOWN}
"""Phases in which the target too is an obstacle."""
AT_THE_TABLE = {Phase.DESCEND, Phase.TOUCH_DOWN, Phase.SHOVEL, Phase.POKE, Phase.CLOSE, Phase.LIFT}
"""Phases that no taught station vouches for, so they must stay over the map."""


@dataclass(frozen=True, eq=False)
class _Whereabouts:
    """Where the tool may be after some steps: at `pose`, displaced by any part of `slack_m`."""

    pose: Transform
    slack_m: Vector = field(default_factory=lambda: np.zeros(3))
    closed: bool = False
    loaded: bool = False


class _RefusalError(Exception):
    pass


class Guard:
    """Judges Motions against one Scene and its target."""

    def __init__(self, scene: Scene, target: Target) -> None:
        self.scene, self.target = scene, target
        self.obstacles = find_obstacles(scene, target)

    def objection(self, action: Action, motion: Motion) -> str | None:
        """Why the Motion of this action is not safe, or None if it is."""
        if self.target.doubt:
            return self.target.doubt
        try:
            here = self._follow(motion.steps, _Whereabouts(self._start(motion)), action)
            self._follow(motion.if_held, replace(here, loaded=True), action)
            self._follow(motion.if_empty, here, action)
        except _RefusalError as refusal:
            return str(refusal)
        return push_objection(self.obstacles, self.target, action)

    def _start(self, motion: Motion) -> Transform:
        if (stations := self.scene.site.stations) is not None:
            return stations.park
        first = motion.steps[0]
        if isinstance(first, Grip) or isinstance(first.to, Shift):
            raise _RefusalError("the Motion does not say where it starts")
        return first.to

    def _follow(self, steps: tuple[Step, ...], here: _Whereabouts, action: Action) -> _Whereabouts:
        for step in steps:
            here = (
                self._grip(step, here)
                if isinstance(step, Grip)
                else self._travel(step, here, action)
            )
        return here

    def _travel(self, step: Travel, here: _Whereabouts, action: Action) -> _Whereabouts:
        tool, end = self.scene.site.tool, _end(step, here.pose)
        points_m = bodies.tool_points(tool, 0.0 if here.closed else tool.opening_m)
        _sweep(self.obstacles, "the tool", points_m, step.phase, here, end)
        if here.loaded:
            # The front half starts against the wall, and backing out only takes it further away.
            load_m = bodies.load_points(
                self.target, action, tool, rear_half=step.phase is Phase.BACK_OUT
            )
            _sweep(self.obstacles, "the held object", load_m, step.phase, here, end, floor_m=0.0)

        slack_m = here.slack_m if isinstance(step.to, Shift) else np.zeros(3)
        if isinstance(step, Push) and step.contact_within_m is None:
            slack_m = slack_m + here.pose[:3, 3] - end[:3, 3]  # It may end anywhere on its way.
        return replace(here, pose=end, slack_m=slack_m)

    def _grip(self, step: Grip, here: _Whereabouts) -> _Whereabouts:
        tool = self.scene.site.tool
        open_m = bodies.tool_points(tool, tool.opening_m)
        _sweep(self.obstacles, "the tool", open_m, step.phase, here, here.pose)
        if not step.close:
            return replace(here, closed=False, loaded=False)
        if isinstance(step, Shut):
            shut_m = bodies.tool_points(tool, 0.0)
            _sweep(self.obstacles, "the tool", shut_m, step.phase, here, here.pose)
            return replace(here, closed=True)
        fingers_m, retreat_m = bodies.closing_points(tool)
        _sweep(self.obstacles, "a finger", fingers_m, step.phase, here, here.pose)
        # The fingers may grip at any stage of the retreat, which runs back along the push.
        here = replace(here, slack_m=here.slack_m - retreat_m * facing(here.pose), closed=True)
        furthest = _Whereabouts(shifted(here.pose, here.slack_m), retreat_m * facing(here.pose))
        _sweep(self.obstacles, "the tool", open_m, step.phase, furthest, furthest.pose)
        return here


def transit_objection(scene: Scene, start: Transform, steps: Iterable[Travel]) -> str | None:
    """Why the open, empty tool may not take these steps, which touch nothing but the table."""
    obstacles, tool, here = find_obstacles(scene, None), scene.site.tool, _Whereabouts(start)
    open_m = bodies.tool_points(tool, tool.opening_m)
    try:
        for step in steps:
            end = _end(step, here.pose)
            _sweep(obstacles, "the tool", open_m, step.phase, here, end)
            here = _Whereabouts(end)
    except _RefusalError as refusal:
        return str(refusal)
    return None


def _end(step: Travel, start: Transform) -> Transform:
    """The table ends a push that aims below it."""
    end = step.destination(start)
    return at_height(end, max(end[2, 3], 0.0)) if isinstance(step, Push) else end


def _sweep(
    obstacles: Obstacles,
    what: str,
    points_m: Vector,
    phase: Phase,
    here: _Whereabouts,
    end: Transform,
    floor_m: float = -math.inf,
) -> None:
    target_counts = phase in ON_THE_WAY_IN
    field_m = obstacles.with_target_m if target_counts else obstacles.without_target_m
    vouched_for = obstacles.scene.site.stations is not None and phase not in AT_THE_TABLE
    beyond_m = -math.inf if vouched_for else math.inf
    hit_m = first_hit(points_m, here.pose, end, here.slack_m, field_m, beyond_m, floor_m)
    if hit_m is not None:
        raise _RefusalError(
            f"{what} would meet {obstacles.name(hit_m, target_counts)} at "
            f"({hit_m[0]:.2f}, {hit_m[1]:.2f}) m during '{phase}'"
        )
    # The map holds only its own part of a zone, and the way to the stations leaves the map.
    if vouched_for and obstacles.beyond_the_map:
        ground = ground_covered(points_m, here.pose, end, here.slack_m)
        lowest_m = min((points_m @ pose[2, :3]).min() + pose[2, 3] for pose in (here.pose, end))
        for name, zone, top_m in obstacles.beyond_the_map:
            if lowest_m + min(here.slack_m[2], 0) < top_m and zone.dwithin(ground, SIDE_MARGIN_M):
                raise _RefusalError(f"{what} would meet {name} during '{phase}'")
