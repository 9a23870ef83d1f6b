"""One scene, acted on until its object is grasped, and scored on the simulator's truth."""

from dataclasses import dataclass
from threading import Event

import shapely

from wallgrasp.devices.faults import RobotError
from wallgrasp.devices.performance import perform
from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.motion import Motion, Phase, Travel
from wallgrasp.geometry.poke import Poke
from wallgrasp.geometry.poses import tool_pose
from wallgrasp.geometry.sag import Action
from wallgrasp.geometry.site import Site
from wallgrasp.perception import masks
from wallgrasp.sim.camera import FULL_SIZE, SimCamera
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.robot import SimRobot
from wallgrasp.sim.world import World

MAX_ACTIONS = 15
CLEAR_HEIGHT_M = 0.48
"""A travel height for actions that no planner made: a held object clears a wall of 30 cm."""
_OUT_OF_SIGHT = tool_pose((0, 0, 3), 0, 0)


@dataclass(frozen=True)
class Effect:
    grasped: bool
    """The fingers lifted an object clear of the table, and did not drop it."""
    collided: bool
    """The tool touched anything but its target, landed on the target, met a force limit that is a
    fault, pushed an object off the table, or jammed it against something in a poke."""
    peak_force_n: float


class Episode:
    """On a site without stations the tool appears above its landing point, to save time."""

    def __init__(
        self, layout: Layout, site: Site, camera_size: tuple[int, int] = FULL_SIZE
    ) -> None:
        self.site = site
        self._park = _OUT_OF_SIGHT if site.stations is None else site.stations.park
        self.world = World(layout, site.tool, self._park)
        self.camera = SimCamera(self.world, camera_size)

    def outlines_m(self) -> list[Outline]:
        """Where the objects truly are: for scoring, training labels and scripted baselines."""
        return [
            masks.hull(self.world.corners_m(k)[:, :2]) for k in range(len(self.world.object_geoms))
        ]

    def object_shapes(self) -> list[shapely.Polygon]:
        return [shapely.Polygon(outline_m) for outline_m in self.outlines_m()]

    def fixed_shapes(self) -> list[shapely.Polygon]:
        return [shapely.Polygon(solid.footprint_m) for solid in self.world.layout.solids]

    def attempt(self, action: Action, motion: Motion) -> Effect:
        """Perform the action's Motion, then park the tool whatever happened."""
        world, point = self.world, shapely.Point(action.point_m)
        distances_m = [shape.distance(point) for shape in self.object_shapes()]
        intended = {distances_m.index(min(distances_m))} if distances_m else set()
        first = motion.steps[0]
        if self.site.stations is None and isinstance(first, Travel):
            world.place_tool(first.destination(self._park))
        world.forget_contacts()

        phase, landed_on_it, lifted = first.phase, False, False

        def watch(next_phase: Phase) -> None:
            nonlocal phase, landed_on_it, lifted
            phase = next_phase
            landed_on_it |= phase in (Phase.SHOVEL, Phase.POKE) and bool(world.touched)
            lifted |= phase is Phase.SET_DOWN and world.lifted()

        try:
            held, fault = perform(motion, SimRobot(world), self.site, Event(), watch), False
        except RobotError:
            held, fault = False, phase is not Phase.SET_DOWN  # A drop is no collision.
        grasped = held and (lifted or world.lifted())
        collided = fault or landed_on_it or world.collided or not world.touched <= intended
        peak_force_n = world.peak_force_n
        collided |= isinstance(action, Poke) and peak_force_n >= self.site.pace.push_limit_n
        world.place_tool(self._park)
        if not grasped:
            world.settle()
            collided |= self._fell()
        return Effect(grasped, collided, peak_force_n)

    def _fell(self) -> bool:
        """The physics' table has no edge, so this says if an object's centre has passed it."""
        table = shapely.box(*self.world.layout.table_m)
        return not all(table.contains(shape.centroid) for shape in self.object_shapes())
