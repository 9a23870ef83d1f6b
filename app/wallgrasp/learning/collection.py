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

from wallgrasp.geometry.arrays import Mask, Outline
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.site import Pace, Site
from wallgrasp.learning.experience import DIRECTIONS, Experience
from wallgrasp.learning.exploration import Offer, anywhere, through_the_guard
from wallgrasp.learning.recipe import Recipe
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import HeightMap, survey
from wallgrasp.policy.networks.base import QNetwork
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.guided import GuidedNetwork
from wallgrasp.policy.networks.weights import load_weights
from wallgrasp.policy.view import coverage, view_of
from wallgrasp.sim.cell import APRON_M
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.suites import lay_out
from wallgrasp.sim.world import Moment
from wallgrasp.wire.drafts import replace_file
from wallgrasp.wire.errors import InputError

CAMERA_SIZE = (320, 240)
"""The height map samples every other pixel of 640 × 480, so this gives much the same map."""
STATES_AN_EPISODE = 4
GUIDED_ACTIONS = 4
"""Tried from each state. The other offers only help to tell what the state is worth."""
AIM_ERROR_M = 0.002
"""Added to each action unseen, so that the policy prefers grasps with room for error."""
PACE = Pace(shovel_m_s=0.09, touch_m_s=0.02)
"""Still slow enough for inertia not to matter, and quicker to simulate than the default."""
GLANCES = ("tabletop", "loaded") * 3 + ("shapes", "several")
"""Scenes that are only looked at, for each scene acted in."""
SEEDS_A_SCENE = 1 + len(GLANCES)


@dataclass(frozen=True, eq=False)
class _State:
    row: Experience
    index: int
    offers: list[Offer]
    """A dense network's are drawn only when they are to be tried."""
    moment: Moment


@dataclass
class _Collector:
    network: QNetwork
    rng: Generator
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
        if isinstance(self.network, DenseNetwork) and len(angles_rad) > DIRECTIONS:
            angles_rad = self.rng.choice(angles_rad, DIRECTIONS, replace=False)
        elif suite == "tabletop":
            angles_rad += self.rng.uniform(-1, 1) * self.rng.choice([0.4, math.pi], p=[0.75, 0.25])
        return list(map(float, angles_rad))

    def _look(self, episode: Episode) -> HeightMap:
        """Add a row for what the camera sees, with the true objects and walls as its labels."""
        chart = survey(episode.camera.capture(), episode.site)
        flat = _covered(episode.outlines_m())
        standing = _covered([solid.footprint_m for solid in episode.world.layout.solids]) & ~flat
        row = Experience.blank(1)
        row.views[0] = torch.from_numpy(view_of(chart))
        row.marks[0] = torch.from_numpy(np.dstack([coverage(flat), coverage(standing)]))
        self.rows.append(row)
        return chart

    def _arrive(self, episode: Episode, angles_rad: list[float]) -> _State | None:
        """Look, and note what a backup needs. None if the view would be refused."""
        try:
            chart = self._look(episode)
        except InputError:
            return None
        row, offers = self.rows[-1], []
        if isinstance(self.network, GuidedNetwork):
            view = row.views[0].numpy()
            offers = through_the_guard(
                self.network, chart, view, episode.site, angles_rad, self.rng
            )
            for slot, offer in enumerate(offers):
                row.offered[0, slot], row.measures[0, slot] = True, torch.from_numpy(offer.measures)
        else:
            row.angles_rad[0] = torch.tensor(angles_rad)
        return _State(row, len(self.rows) - 1, offers[:GUIDED_ACTIONS], episode.world.save())

    def _explore(self, episode: Episode, state: _State, angles_rad: list[float]) -> _State | None:
        """Try actions from a state, and return a state that one of them led to."""
        row, offers, onward = state.row, state.offers, []
        if isinstance(self.network, DenseNetwork):
            offers = anywhere(self.network, row.views[0].numpy(), angles_rad, self.rng)
        for slot, offer in enumerate(offers):
            episode.world.restore(state.moment)
            action = self._misaimed(offer.action)
            outcome = episode.attempt(action, shovel_and_grasp(action, episode.site, offer.lift_m))
            row.cells[0, slot] = offer.cell
            row.grasped[0, slot] = outcome.grasped and not outcome.collided
            if outcome.grasped or outcome.collided:
                continue
            if successor := self._arrive(episode, angles_rad):
                row.successors[0, slot] = successor.index - state.index
                onward.append(successor)
        # Where most actions grasp, what follows the others has little more to teach.
        if not onward or self.rng.random() < row.grasped.sum().item() / len(offers):
            return None
        return onward[0 if self.rng.random() < 0.5 else self.rng.integers(len(onward))]

    def _misaimed(self, action: Action) -> Action:
        error_x_m, error_y_m = self.rng.normal(0, AIM_ERROR_M, 2)
        return replace(action, x_m=action.x_m + error_x_m, y_m=action.y_m + error_y_m)


def _covered(outlines_m: list[Outline]) -> Mask:
    """The map cells whose centres lie in the outlines, near enough: `inside` adds half a cell."""
    inner = (shapely.Polygon(each).buffer(-0.002, join_style="mitre") for each in outlines_m)
    return masks.inside_any(shapely.get_coordinates(each) for each in inner if not each.is_empty)


def collect(weights: Path, recipe: Recipe, first_seed: int, scenes: int, out: Path) -> Path:
    """Play `scenes` scenes drawn from the recipe's suites, and save the experience."""
    cv2.setNumThreads(1)  # joblib limits the other libraries' threads, but not these.
    rng, suites = np.random.default_rng(first_seed), recipe.suites
    collector = _Collector(load_weights(weights).frozen(), rng)
    shares = np.array(list(suites.values())) / sum(suites.values())
    for seed in range(first_seed, first_seed + scenes * SEEDS_A_SCENE, SEEDS_A_SCENE):
        collector.play(str(rng.choice(list(suites), p=shares)), seed)
        for glance, suite in enumerate(GLANCES, 1):
            if recipe.guided and suite in suites:
                collector.glance(suite, seed + glance)
    replace_file(out, safetensors.torch.save(Experience.joined(collector.rows).columns))
    return out
