"""The simulated cell as a Gymnasium environment."""

import math
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from wallgrasp.geometry.grid import ACTION_GRID, MAP_GRID
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG, Action, shovel_and_grasp
from wallgrasp.geometry.site import Site
from wallgrasp.perception.heightmap import survey
from wallgrasp.sim.cell import APRON_M
from wallgrasp.sim.episode import CLEAR_HEIGHT_M, MAX_ACTIONS, Episode
from wallgrasp.sim.suites import TRAINING_SEEDS, lay_out

Observation = dict[str, NDArray[Any]]
HEIGHT_RANGE_M = (-0.05, 1.0)


class WallGraspEnv(gymnasium.Env[Observation, NDArray[np.integer[Any]]]):
    """An action is (direction, row, column) of the action grid, and a grasp earns 1.

    No guard stands between an action and the physics: `info["collided"]` tells of a collision.
    `reset` draws a training scene, unless `options={"scene": seed}` names one.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": []}  # type: ignore[misc]

    def __init__(
        self, suite: str = "low", angles_deg: tuple[float, ...] = DEFAULT_ANGLES_DEG
    ) -> None:
        self._suite, self._angles_deg = suite, angles_deg
        self._site = Site(apron_m=APRON_M)
        self.action_space = spaces.MultiDiscrete([len(angles_deg), *ACTION_GRID.shape])
        self.observation_space = spaces.Dict(  # type: ignore[assignment]
            height_m=spaces.Box(*HEIGHT_RANGE_M, MAP_GRID.shape, np.float32),
            seen=spaces.MultiBinary(MAP_GRID.shape),
            color=spaces.Box(0, 255, (*MAP_GRID.shape, 3), np.uint8),
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        drawn = int(self.np_random.integers(TRAINING_SEEDS.start, TRAINING_SEEDS.stop))
        scene = (options or {}).get("scene", drawn)
        self._episode, self._actions = Episode(lay_out(self._suite, scene), self._site), 0
        return self._observe(), {"scene": scene}

    def step(
        self, action: NDArray[np.integer[Any]]
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        direction, row, column = action
        x_m, y_m = ACTION_GRID.to_metres((column, row))
        sag = Action(x_m, y_m, math.radians(self._angles_deg[direction]))
        outcome = self._episode.attempt(sag, shovel_and_grasp(sag, self._site, CLEAR_HEIGHT_M))
        self._actions += 1
        out_of_actions = not outcome.grasped and self._actions >= MAX_ACTIONS
        info = {"collided": outcome.collided, "peak_force_n": outcome.peak_force_n}
        return self._observe(), float(outcome.grasped), outcome.grasped, out_of_actions, info

    def _observe(self) -> Observation:
        chart = survey(self._episode.camera.capture(), self._site)
        assert chart.color is not None
        return {
            "height_m": np.nan_to_num(chart.height_m).clip(*HEIGHT_RANGE_M),
            "seen": (~np.isnan(chart.height_m)).astype(np.int8),
            "color": chart.color,
        }


gymnasium.register("WallGrasp-v0", entry_point=f"{__name__}:{WallGraspEnv.__name__}")
