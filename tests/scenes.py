"""Hand-laid scenes with known answers, seen by the simulated camera."""

import math
from dataclasses import replace

import numpy as np

from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.geometry.site import Site
from wallgrasp.guard.bodies import hang_m
from wallgrasp.guard.guard import Guard
from wallgrasp.perception import masks
from wallgrasp.perception.heightmap import survey
from wallgrasp.perception.scene import Scene
from wallgrasp.perception.target import confirm_target
from wallgrasp.policy.vetting import travel_height_m
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.layout import SQUARE, FlatObject, Layout, SensorNoise
from wallgrasp.sim.optics import looking_at
from wallgrasp.sim.things import upright

SITE = Site(apron_m=0.3)
OVERHEAD = looking_at((0.2, 0.2, 0), 0.75, math.pi / 2, 0)
D400 = SensorNoise(0.002, 0.01, 0.001, top_dropout=0.15, table_dropout=0.01, baseline_m=0.05)
SHOVEL = Action(0.215, 0.205, 0.0)
"""Grasps `box()` against `WALL`: it lands 3.5 cm short of the box."""


def slanting(bearing_deg, tilt_deg=45):
    return looking_at((0.2, 0.2, 0), 0.75, math.radians(bearing_deg), math.radians(tilt_deg))


def rectangle(x_m, y_m, length_m, width_m):
    return SQUARE * (length_m, width_m) + (x_m, y_m)


def box(x_m=0.225, y_m=0.2, side_m=0.15, height_m=0.03, **physics):
    return FlatObject(rectangle(x_m, y_m, side_m, side_m), height_m, **physics)


def block(x_m, y_m, size_m, base_m=0.0):
    return upright((x_m, y_m), size_m, 0.0, base_m)


def wall(height_m=0.02):
    """Its face is at x = 0.301, a millimetre past `box()`."""
    return block(0.321, 0.2, (0.04, 0.36, height_m))


WALL = wall()


def layout(*things, camera=OVERHEAD, **rest):
    objects = tuple(thing for thing in things if isinstance(thing, FlatObject))
    solids = tuple(thing for thing in things if not isinstance(thing, FlatObject))
    return Layout(objects, solids, camera, view_width_rad=math.radians(65), **rest)


def frame(*things, size=(320, 240), **rest):
    return Episode(layout(*things, **rest), SITE, size).camera.capture()


def guard(*things, site=SITE, **rest):
    """The guard of the first object, as if the network had marked the scene perfectly."""
    laid = layout(*things, **rest)
    chart = survey(frame(*things, **rest), site)
    flat = masks.shrunk(masks.inside(laid.objects[0].outline_m), 0.005)
    standing = masks.inside_any(solid.footprint_m for solid in laid.solids) & ~flat
    target = confirm_target(chart, flat, standing)
    return Guard(Scene(chart, site, target, standing), target)


def objection(guard, action=SHOVEL, travel_z_m=None):
    motion = shovel_and_grasp(
        action,
        guard.scene.site,
        travel_z_m or travel_height_m(guard, hang_m(guard.target, guard.scene.site.tool)),
    )
    return guard.objection(action, motion)


def with_pose(frame, camera_to_workspace, **camera):
    pose = {"camera_to_workspace": np.asarray(camera_to_workspace).tolist()}
    return replace(
        frame, camera=frame.camera.model_validate(frame.camera.model_dump() | pose | camera)
    )


def at(field, x_m, y_m):
    """A map's value at a point, by the grid's definition and not by the code under test."""
    return field[int((y_m + 0.3) / 0.005), int((x_m + 0.3) / 0.005)]
