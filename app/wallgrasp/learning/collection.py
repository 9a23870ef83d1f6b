"""Gathers experience in the simulator: several actions from each rendered state."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import safetensors.torch
import shapely
import torch
from numpy.random import Generator

from wallgrasp.geometry.arrays import Field, Mask, Outline
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG, STROKE_M, Action, shovel_and_grasp
from wallgrasp.geometry.site import Pace, Site
from wallgrasp.guard.bodies import hang_m
from wallgrasp.guard.guard import Guard
from wallgrasp.learning.experience import ACTIONS, Experience
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap, survey
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import NotATargetError, confirm_target
from wallgrasp.policy.grasp import action_at, has_room_to_land
from wallgrasp.policy.network import QNetwork
from wallgrasp.policy.scores import score
from wallgrasp.policy.targets import on_action_grid
from wallgrasp.policy.view import coverage, view_of
from wallgrasp.policy.weights import load_weights
from wallgrasp.sim.cell import APRON_M
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.suites import lay_out
from wallgrasp.sim.world import Moment
from wallgrasp.wire.errors import InputError

CAMERA_SIZE = (320, 240)
"""The height map samples every other pixel of 640 × 480, so this gives much the same map."""
STATES_AN_EPISODE = 3
SIMULATED_ACTIONS = 6
"""Actions from one state that reach the physics. Those that the guard refuses cost nothing."""
TEMPERATURES = (0.01, 0.03, 0.1, 0.1, 0.3, 10.0)
"""Of the softmax over Q that picks each in turn: from greedy to uniform."""
AIM_ERROR_M = 0.002
"""Added to each action unseen, so that the policy prefers grasps with room for error."""
UNTAUGHT_M = 0.025
"""The longest push that can land is usually the best, and the next cell is worth nothing. A
network would blur that cliff and settle for short pushes, so the cells just past it go untaught."""
PACE = Pace(shovel_m_s=0.09, touch_m_s=0.02)
"""Still slow enough for inertia not to matter, and quicker to simulate than the default."""
LOOKS_A_SCENE = 10
"""Scenes of the `tabletop` suite that are only looked at, for each scene acted in."""
SEEDS_A_SCENE = 1 + LOOKS_A_SCENE


@dataclass(frozen=True, eq=False)
class _State:
    row: Experience
    index: int
    chart: HeightMap
    objects: list[Mask]
    standing: Mask
    moment: Moment


@dataclass
class _Collector:
    network: QNetwork
    rng: Generator
    rows: list[Experience] = field(default_factory=list)

    def play(self, suite: str, seed: int, states: int) -> None:
        """Look at a scene, and act in it from up to `states` states in a row."""
        apron_m = self.rng.choice([APRON_M, 0.0], p=[0.85, 0.15])
        episode = Episode(lay_out(suite, seed), Site(pace=PACE, apron_m=apron_m), CAMERA_SIZE)
        angles_rad = [math.radians(angle_deg) for angle_deg in DEFAULT_ANGLES_DEG]
        if suite == "tabletop":
            turn_rad = self.rng.uniform(-1, 1) * self.rng.choice([0.4, math.pi], p=[0.75, 0.25])
            angles_rad = [angle_rad + turn_rad for angle_rad in angles_rad]
        try:
            state: _State | None = self._look(episode, angles_rad)
        except InputError:
            return  # Such a view is refused before any network sees it.
        for _ in range(states):
            state = state and self._explore(episode, state, angles_rad)

    def _look(self, episode: Episode, angles_rad: list[float]) -> _State:
        chart = survey(episode.camera.capture(), episode.site)
        objects = [_covered(outline_m) for outline_m in episode.outlines_m()]
        standing = np.logical_or.reduce(
            [_covered(s.footprint_m) for s in episode.world.layout.solids] + [_NOTHING]
        )
        flat = np.logical_or.reduce([*objects, _NOTHING])
        row = Experience.blank(1)
        row.views[0] = torch.from_numpy(view_of(chart))
        row.marks[0] = torch.from_numpy(np.dstack([coverage(flat), coverage(standing & ~flat)]))
        row.angles_rad[0] = torch.tensor(angles_rad)
        self.rows.append(row)
        return _State(
            row, len(self.rows) - 1, chart, objects, standing & ~flat, episode.world.save()
        )

    def _explore(self, episode: Episode, state: _State, angles_rad: list[float]) -> _State | None:
        """Try actions from a state, and return a state that one of them led to."""
        in_reach = [mask for mask in state.objects if on_action_grid(mask).any()]
        if not in_reach:
            return None
        chosen = in_reach[self.rng.integers(len(in_reach))]
        q = score(self.network, state.row.views[0].numpy(), angles_rad).q
        untried = np.broadcast_to(on_action_grid(chosen), q.shape).copy()
        guard = _guard(state, chosen, episode.site)
        room = untried.copy()
        if guard is not None:
            room = has_room_to_land(guard, angles_rad)
            untried &= room | ~has_room_to_land(guard, angles_rad, STROKE_M + UNTAUGHT_M)

        simulated, onward = 0, []
        for slot in range(ACTIONS):
            # Once the physics has had its share, the rest are actions that cannot land.
            pool = untried & (room if simulated < SIMULATED_ACTIONS else ~room)
            if not pool.any():
                pool = untried & ~room
            if not pool.any():
                break
            cell = self._pick(q, pool, TEMPERATURES[slot % len(TEMPERATURES)])
            untried.flat[cell] = False
            state.row.cells[0, slot] = cell
            action = action_at(angles_rad, *map(int, np.unravel_index(cell, q.shape)))
            if guard is None or not room.flat[cell]:
                continue
            lift_m = hang_m(guard.target, episode.site.tool) + 0.01
            if guard.objection(action, shovel_and_grasp(action, episode.site, lift_m)):
                continue
            simulated += 1
            episode.world.restore(state.moment)
            action = self._misaimed(action)
            outcome = episode.attempt(action, shovel_and_grasp(action, episode.site, lift_m))
            state.row.grasped[0, slot] = outcome.grasped and not outcome.collided
            if not (outcome.grasped or outcome.collided):
                try:
                    onward.append(self._look(episode, angles_rad))
                except InputError:
                    continue
                state.row.successors[0, slot] = onward[-1].index - state.index
        return (
            onward[0 if self.rng.random() < 0.5 else self.rng.integers(len(onward))]
            if onward
            else None
        )

    def _pick(self, q: Field, pool: Mask, temperature: float) -> int:
        cells = np.flatnonzero(pool)
        return int(cells[np.argmax(q.flat[cells] / temperature + self.rng.gumbel(size=len(cells)))])

    def _misaimed(self, action: Action) -> Action:
        error_x_m, error_y_m = self.rng.normal(0, AIM_ERROR_M, 2)
        return replace(action, x_m=action.x_m + error_x_m, y_m=action.y_m + error_y_m)


def _covered(outline_m: Outline) -> Mask:
    """The map cells whose centres lie in an outline, near enough: `inside` adds half a cell."""
    inner = shapely.Polygon(outline_m).buffer(-0.002, join_style="mitre")
    return _NOTHING if inner.is_empty else masks.inside(shapely.get_coordinates(inner))


_NOTHING = masks.inside_any([])


def _guard(state: _State, mask: Mask, site: Site) -> Guard | None:
    """The guard that the planner would have if its network marked the scene perfectly."""
    try:
        target = confirm_target(state.chart, mask, state.standing)
    except NotATargetError:
        return None
    return Guard(Scene(state.chart, site, target, state.standing), target)


def collect(
    weights: Path, suites: dict[str, float], first_seed: int, scenes: int, out: Path
) -> Path:
    """Play `scenes` scenes drawn from the suites by their shares, and save the experience."""
    cv2.setNumThreads(1)  # joblib limits the other libraries' threads, but not these.
    rng = np.random.default_rng(first_seed)
    collector = _Collector(load_weights(weights).frozen(), rng)
    shares = np.array(list(suites.values())) / sum(suites.values())
    for seed in range(first_seed, first_seed + scenes * SEEDS_A_SCENE, SEEDS_A_SCENE):
        collector.play(str(rng.choice(list(suites), p=shares)), seed, STATES_AN_EPISODE)
        for look in range(LOOKS_A_SCENE if "tabletop" in suites else 0):
            collector.play("tabletop", seed + 1 + look, 0)
    draft = out.with_suffix(".draft")
    safetensors.torch.save_file(Experience.joined(collector.rows).columns, draft)
    return draft.replace(out)
