"""Gathers experience in the simulator: several actions from each rendered state."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
import safetensors.torch
import shapely
import torch
from numpy.random import Generator

from wallgrasp.geometry.arrays import Field, Mask, Outline
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.site import Pace, Site
from wallgrasp.learning.experience import ACTIONS, DIRECTIONS, Experience
from wallgrasp.learning.exploration import Anywhere, Scope, on_targets
from wallgrasp.learning.recipe import Recipe
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap, survey
from wallgrasp.policy.grasp import action_at
from wallgrasp.policy.network import QNetwork
from wallgrasp.policy.scores import score
from wallgrasp.policy.view import coverage, view_of
from wallgrasp.policy.weights import load_weights
from wallgrasp.sim.cell import APRON_M
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.layout import Layout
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
PACE = Pace(shovel_m_s=0.09, touch_m_s=0.02)
"""Still slow enough for inertia not to matter, and quicker to simulate than the default."""
GLANCES = ("tabletop",) * 5 + ("shapes",)
"""Scenes that are only looked at, for each scene acted in."""
SEEDS_A_SCENE = 1 + len(GLANCES)
SEAM_M = 0.01
"""Cells this near to two objects are marked as neither, so that neighbours are found apart."""


@dataclass(frozen=True, eq=False)
class _State:
    row: Experience
    index: int
    scopes: list[Scope]
    moment: Moment


@dataclass
class _Collector:
    network: QNetwork
    rng: Generator
    guided: bool
    rows: list[Experience] = field(default_factory=list)

    def glance(self, suite: str, seed: int) -> None:
        """Only look at a scene, for the finder's sake."""
        with suppress(InputError):  # Such a view is refused before any network sees it.
            self._look(self._episode(suite, seed))

    def play(self, suite: str, seed: int) -> None:
        """Act in a scene from a few states in a row."""
        episode = self._episode(suite, seed)
        angles_rad = self._directions(suite, episode.world.layout)
        state = self._arrive(episode, angles_rad)
        for _ in range(STATES_AN_EPISODE):
            state = state and self._explore(episode, state, angles_rad)

    def _episode(self, suite: str, seed: int) -> Episode:
        apron_m = APRON_M if self.rng.random() < 0.85 else 0.0
        return Episode(lay_out(suite, seed), Site(pace=PACE, apron_m=apron_m), CAMERA_SIZE)

    def _directions(self, suite: str, layout: Layout) -> list[float]:
        angles_rad = np.radians(layout.angles_deg)
        if len(angles_rad) > DIRECTIONS:  # Those towards a wall have most to teach.
            odds = np.exp(2.5 * np.cos(angles_rad - layout.solids[0].yaw_rad))
            angles_rad = self.rng.choice(angles_rad, DIRECTIONS, replace=False, p=odds / odds.sum())
        elif suite == "tabletop":
            angles_rad += self.rng.uniform(-1, 1) * self.rng.choice([0.4, math.pi], p=[0.75, 0.25])
        return list(map(float, angles_rad))

    def _look(self, episode: Episode) -> tuple[HeightMap, list[Mask], Mask]:
        """Add a row for what the camera sees; return its map, true objects and true walls."""
        chart = survey(episode.camera.capture(), episode.site)
        objects = [_covered(outline_m) for outline_m in episode.outlines_m()]
        solids = [_covered(solid.footprint_m) for solid in episode.world.layout.solids]
        flat = np.logical_or.reduce([*objects, _NOTHING])
        standing = np.logical_or.reduce([*solids, _NOTHING]) & ~flat
        seams = np.sum([masks.grown(each, SEAM_M) for each in (*objects, _NOTHING)], axis=0) > 1
        row = Experience.blank(1)
        row.views[0] = torch.from_numpy(view_of(chart))
        row.marks[0] = torch.from_numpy(np.dstack([coverage(flat & ~seams), coverage(standing)]))
        self.rows.append(row)
        return chart, objects, standing

    def _arrive(self, episode: Episode, angles_rad: list[float]) -> _State | None:
        """Look, and work out which actions may be tried. None if the view would be refused."""
        try:
            chart, objects, standing = self._look(episode)
        except InputError:
            return None
        scopes: list[Scope] = (
            on_targets(chart, objects, standing, episode.site, angles_rad)
            if self.guided
            else [Anywhere(len(angles_rad))]
        )
        row = self.rows[-1]
        row.angles_rad[0] = torch.tensor(angles_rad)
        for scope in scopes:
            row.on_offer[0] |= torch.from_numpy(scope.pool)
        return _State(row, len(self.rows) - 1, scopes, episode.world.save())

    def _explore(self, episode: Episode, state: _State, angles_rad: list[float]) -> _State | None:
        """Try actions from a state, and return a state that one of them led to."""
        if not state.scopes:
            return None
        row, scope = state.row, state.scopes[self.rng.integers(len(state.scopes))]
        q = scope.ranked(score(self.network, row.views[0].numpy(), angles_rad))
        untried = scope.pool.copy()

        simulated, onward = 0, []
        for slot in range(ACTIONS):
            if simulated == SIMULATED_ACTIONS or not untried.any():
                break
            cell = self._pick(q, untried, TEMPERATURES[slot % len(TEMPERATURES)])
            untried.flat[cell] = False
            row.cells[0, slot] = cell
            action = action_at(angles_rad, *map(int, np.unravel_index(cell, q.shape)))
            if not scope.allows(action):
                continue
            simulated += 1
            episode.world.restore(state.moment)
            action = self._misaimed(action)
            outcome = episode.attempt(action, shovel_and_grasp(action, episode.site, scope.lift_m))
            row.grasped[0, slot] = outcome.grasped and not outcome.collided
            if outcome.grasped or outcome.collided:
                continue
            if successor := self._arrive(episode, angles_rad):
                row.successors[0, slot] = successor.index - state.index
                onward.append(successor)
        if not onward:
            return None
        return onward[0 if self.rng.random() < 0.5 else self.rng.integers(len(onward))]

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


def collect(weights: Path, recipe: Recipe, first_seed: int, scenes: int, out: Path) -> Path:
    """Play `scenes` scenes drawn from the recipe's suites, and save the experience."""
    cv2.setNumThreads(1)  # joblib limits the other libraries' threads, but not these.
    rng, suites = np.random.default_rng(first_seed), recipe.suites
    collector = _Collector(load_weights(weights).frozen(), rng, recipe.guided)
    shares = np.array(list(suites.values())) / sum(suites.values())
    for seed in range(first_seed, first_seed + scenes * SEEDS_A_SCENE, SEEDS_A_SCENE):
        collector.play(str(rng.choice(list(suites), p=shares)), seed)
        for glance, suite in enumerate(GLANCES, 1):
            if recipe.guided and suite in suites:
                collector.glance(suite, seed + glance)
    draft = out.with_suffix(".draft")
    safetensors.torch.save_file(Experience.joined(collector.rows).columns, draft)
    return draft.replace(out)
