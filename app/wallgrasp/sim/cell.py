"""The simulated cell that `wallgrasp serve` runs: a robot, a camera and a choice of scenes."""

import math
from collections.abc import Sequence
from threading import Lock

import numpy as np

from wallgrasp.geometry.arrays import Rgb
from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.site import Pace, Site, Stations
from wallgrasp.geometry.tool import Tool
from wallgrasp.sim.camera import SimCamera
from wallgrasp.sim.fittings import Fittings
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.optics import Optics, looking_at, pinhole
from wallgrasp.sim.prints import with_prints
from wallgrasp.sim.rearranging import layout_now, rearranged, things_in
from wallgrasp.sim.robot import SimRobot
from wallgrasp.sim.suites import SUITES, lay_out
from wallgrasp.sim.world import World
from wallgrasp.wire.simulation import Thing

APRON_M = 0.30
SPECTATOR_LENS = pinhole(448, 300, math.radians(46))
SPECTATOR_POSE = looking_at((0.12, 0.08, 0.06), 1.2, math.radians(-25), math.radians(58))


def simulated_site(tool: Tool | None = None, pace: Pace | None = None) -> Site:
    """The simulated cell's apron, and its park and drop-off, both beyond the map."""
    tool = tool or Tool()
    stations = Stations(
        park=tool_pose((-0.36, -0.30, 0.40), math.radians(30), tool.tilt_rad),
        drop_off=tool_pose((-0.05, -0.52, 0.0), 0.0, tool.tilt_rad),
    )
    return Site(tool, pace or Pace(), APRON_M, stations=stations)


class SimCell:
    """Starts on the first `low` scene. `speed` is as for `SimRobot`."""

    def __init__(self, site: Site, speed: float | None) -> None:
        if site.stations is None:
            raise ValueError("a simulated cell needs a site with a park and a drop-off")
        self._tool, self._park, self._watching = site.tool, site.stations.park, Lock()
        world = World(lay_out("low", 0), self._tool, self._park)
        self.robot = SimRobot(world, self._park, speed)
        self.camera = SimCamera(world)
        self._spectator = Optics(world)
        self._fittings: Fittings | None = None

    @property
    def suites(self) -> Sequence[str]:
        return list(SUITES)

    def lay_scene(self, suite: str, seed: int) -> None:
        self.lay(lay_out(suite, seed))

    def things(self) -> list[Thing]:
        return things_in(layout_now(self.robot.world))

    def move_thing(self, index: int, by: Displacement) -> None:
        self.lay(rearranged(layout_now(self.robot.world), index, by))

    def lay(self, layout: Layout) -> None:
        layout = self._fittings.applied_to(layout) if self._fittings else layout
        world = self.robot.world = World(layout, self._tool, self._park)
        self.camera.point_at(world)
        self._spectator = Optics(world)

    def fit(self, fittings: Fittings) -> None:
        """From now on, scenes no longer bring a camera of their own."""
        world = self.robot.world
        world.layout, self._fittings = fittings.applied_to(world.layout), fittings
        self.camera.point_at(world)
        self.camera.prints = fittings.prints

    def watch(self) -> Rgb:
        with self._watching:
            sight = self._spectator.look(SPECTATOR_LENS, SPECTATOR_POSE)
        table = sight.geoms == self.robot.world.model.geom("table_top").id
        prints, rng = self.camera.prints, np.random.default_rng(0)
        return with_prints(sight.color, table, prints, SPECTATOR_LENS, SPECTATOR_POSE, rng)
