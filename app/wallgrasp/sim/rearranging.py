"""A scene's things as they lie now, and the scene with one of them moved by hand."""

import math
from dataclasses import replace

import numpy as np
import shapely

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.outlines import Displacement, centroid_m, turned
from wallgrasp.sim.layout import FlatObject, Layout, Solid
from wallgrasp.sim.world import World
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.simulation import Thing

CLEARANCE_M = 0.001
STEP_M = 0.002


def layout_now(world: World) -> Layout:
    """With each object flat on the table, where it has been pushed or carried."""
    objects = []
    with world.lock:
        for index, flat in enumerate(world.layout.objects):
            body = world.data.body(f"object{index}")
            rim_m = flat.outline_m - flat.outline_m.mean(axis=0)
            yaw_rad = math.atan2(body.xmat[3], body.xmat[0])
            objects.append(replace(flat, outline_m=turned(rim_m, yaw_rad) + body.xpos[:2]))
    return replace(world.layout, objects=tuple(objects))


def things_in(layout: Layout) -> list[Thing]:
    """Objects first."""
    return [
        Thing(fixed=isinstance(thing, Solid), outline_m=_outline_m(thing).round(4).tolist())
        for thing in _all_in(layout)
    ]


def rearranged(layout: Layout, index: int, by: Displacement) -> Layout:
    """A thing dropped on an object, or an object on anything, stops short where they touch."""
    things = _all_in(layout)
    if not 0 <= index < len(things):
        raise InputError(f"there is no thing {index}; GET /sim/things lists them, from 0")
    thing = things.pop(index)
    others = shapely.union_all(
        [
            shapely.Polygon(_outline_m(other))
            for other in things
            if isinstance(thing, FlatObject) or isinstance(other, FlatObject)
        ]
    )
    steps = 1 + int(max(by.distance_m, 0.2 * abs(by.turn_rad)) / STEP_M)
    for share in np.linspace(1, 0, steps, endpoint=False):
        moved = _moved(thing, Displacement(*(share * part for part in by)))
        if not shapely.dwithin(others, shapely.Polygon(_outline_m(moved)), CLEARANCE_M):
            break
    else:
        raise InputError("something is in the way; move it somewhere clear")
    if not shapely.contains_xy(shapely.box(*layout.table_m), *centroid_m(_outline_m(moved))):
        raise InputError("that is off the table; move it less far")
    things.insert(index, moved)
    return replace(
        layout,
        objects=tuple(each for each in things if isinstance(each, FlatObject)),
        solids=tuple(each for each in things if isinstance(each, Solid)),
    )


def _all_in(layout: Layout) -> list[FlatObject | Solid]:
    return [*layout.objects, *layout.solids]


def _outline_m(thing: FlatObject | Solid) -> Outline:
    return thing.footprint_m if isinstance(thing, Solid) else thing.outline_m


def _moved(thing: FlatObject | Solid, by: Displacement) -> FlatObject | Solid:
    if isinstance(thing, FlatObject):
        return replace(thing, outline_m=by.applied_to(thing.outline_m))
    x_m, y_m, z_m = thing.centre_m
    centre_m = x_m + by.x_m, y_m + by.y_m, z_m
    return replace(thing, centre_m=centre_m, yaw_rad=thing.yaw_rad + by.turn_rad)
