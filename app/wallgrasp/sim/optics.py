"""A perfect perspective camera in a World, by ray casting: it needs no display or OpenGL."""

import math
from dataclasses import dataclass
from functools import lru_cache

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from wallgrasp.geometry.arrays import Field, Points, Rgb, Transform, Vector
from wallgrasp.geometry.compiled import compiled
from wallgrasp.sim.model import HIDDEN_GROUP
from wallgrasp.sim.world import World
from wallgrasp.wire.camera import Intrinsics

RANGE_M = 4.0
PATTERN_CELLS = 16
DARK_SHARE = 0.15
TOOL_COLOR = (70, 74, 82)


@dataclass(frozen=True, eq=False)
class Sight:
    depth_m: Field
    """Zero where a ray meets nothing."""
    geoms: NDArray[np.int32]
    color: Rgb


def pinhole(width: int, height: int, view_width_rad: float) -> Intrinsics:
    focal = round(width / 2 / math.tan(view_width_rad / 2), 2)
    cx, cy = (width - 1) / 2, (height - 1) / 2
    return Intrinsics(fx=focal, fy=focal, cx=cx, cy=cy, width=width, height=height)


def looking_at(
    point_m: ArrayLike, distance_m: float, bearing_rad: float, tilt_rad: float
) -> Transform:
    """The pose of a camera that faces along a bearing, tilted up from looking straight down."""
    ahead = np.array([math.cos(bearing_rad), math.sin(bearing_rad), 0])
    forward = math.sin(tilt_rad) * ahead - (0, 0, math.cos(tilt_rad))
    right = np.array([ahead[1], -ahead[0], 0])
    pose = np.eye(4)
    position_m = np.asarray(point_m) - distance_m * forward
    pose[:3] = np.column_stack([right, np.cross(forward, right), forward, position_m])
    return pose


@lru_cache(maxsize=4)
def _rays(lens: Intrinsics) -> Points:
    """One ray a pixel, with z = 1 so that distance along it is depth."""
    u, v = np.meshgrid(np.arange(lens.width), np.arange(lens.height))
    return np.stack(
        [(u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy, np.ones(u.shape)], -1
    ).reshape(-1, 3)


class Optics:
    """Looks at one World, whose colours and light it draws from the layout's seed."""

    def __init__(self, world: World) -> None:
        self._world = world
        # Rays are cast on a copy of the positions, so that looking never holds up the physics.
        self._data = mujoco.MjData(world.model)
        self._latest: dict[Intrinsics, tuple[bytes, Sight]] = {}
        rng, count = np.random.default_rng(world.layout.seed), world.model.ngeom
        self._light = np.array([*rng.uniform(-0.6, 0.6, 2), 0.8])
        self._pattern_m = np.exp(rng.uniform(np.log(0.008), np.log(0.08), count))
        self._patterns = np.array(
            [_pattern(rng, world.layout.printed and rng.random() < 0.6) for _ in range(count)]
        )
        if world.layout.dark:
            self._patterns[world.object_geoms] *= DARK_SHARE
        self._patterns[list(world.tool_geoms)] = TOOL_COLOR

    def look(self, lens: Intrinsics, camera_to_workspace: Transform) -> Sight:
        """One thread at a time. While nothing moves it gives the same arrays: do not alter them."""
        with self._world.lock:
            self._data.qpos[:] = self._world.data.qpos
        shown = self._data.qpos.tobytes() + camera_to_workspace.tobytes()
        if lens not in self._latest or self._latest[lens][0] != shown:
            self._latest[lens] = shown, self._cast(lens, camera_to_workspace)
        return self._latest[lens][1]

    def _cast(self, lens: Intrinsics, camera_to_workspace: Transform) -> Sight:
        model, data = self._world.model, self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)

        rays = _rays(lens) @ camera_to_workspace[:3, :3].T
        origin_m = camera_to_workspace[:3, 3].copy()
        geoms, depth_m, normals = (
            np.empty(len(rays), np.int32),
            np.empty(len(rays)),
            np.empty_like(rays),
        )
        visible = (np.arange(6) != HIDDEN_GROUP).astype(np.uint8)
        mujoco.mj_multiRay(
            model,
            data,
            origin_m,
            rays.ravel(),
            visible,
            True,
            -1,
            geoms,
            depth_m,
            normals.ravel(),
            len(rays),
            RANGE_M,
        )
        depth_m[(geoms < 0) | (depth_m > RANGE_M)] = 0
        color = _shade(
            origin_m,
            rays,
            depth_m,
            normals,
            geoms,
            data.geom_xpos,
            data.geom_xmat,
            self._patterns,
            self._pattern_m,
            self._light,
        )
        shape = lens.height, lens.width
        return Sight(
            depth_m.reshape(shape).astype(np.float32),
            geoms.reshape(shape),
            color.reshape(*shape, 3),
        )


def _pattern(rng: np.random.Generator, printed: bool) -> NDArray[np.float64]:
    """A tile of colours: plain, chequered, or patches like a printed carton's."""
    grey = rng.uniform(15, 240, (4, 1))
    inks = grey + rng.uniform(0, 1, (4, 1)) * (rng.uniform(0, 255, (4, 3)) - grey)
    shape = PATTERN_CELLS, PATTERN_CELLS
    if not printed:
        return np.asarray(inks[np.zeros(shape, int)])
    if rng.random() < 0.25:
        return np.asarray(inks[np.indices(shape).sum(axis=0) % 2])
    return np.asarray(inks[rng.choice(4, shape, p=rng.dirichlet(np.ones(4)))])


@compiled
def _shade(
    origin_m: Vector,
    rays: Points,
    depth_m: NDArray[np.float64],
    normals: Points,
    geoms: NDArray[np.int32],
    geom_centres_m: Points,
    geom_rotations: NDArray[np.float64],
    patterns: NDArray[np.float64],
    pattern_m: NDArray[np.float64],
    light: Vector,
) -> Rgb:
    color = np.zeros((len(rays), 3), np.uint8)
    for ray in range(len(rays)):
        if depth_m[ray] == 0:
            continue
        geom, lit, a, b = geoms[ray], 0.0, 0.0, 0.0
        for axis in range(3):
            offset_m = origin_m[axis] + depth_m[ray] * rays[ray, axis] - geom_centres_m[geom, axis]
            # A mesh's own axes come in any order, so its pattern uses a mix of all three.
            spin = geom_rotations[geom, 3 * axis : 3 * axis + 3]
            a += offset_m * (spin[0] + spin[2])
            b += offset_m * (spin[1] - spin[2])
            lit += normals[ray, axis] * light[axis]
        row = math.floor(a / pattern_m[geom] + 0.3) % PATTERN_CELLS
        column = math.floor(b / pattern_m[geom] + 0.3) % PATTERN_CELLS
        for channel in range(3):
            color[ray, channel] = min(
                255, patterns[geom, row, column, channel] * (0.6 + 0.45 * max(lit, 0))
            )
    return color
