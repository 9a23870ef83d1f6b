import numpy as np
import pytest
import shapely

from wallgrasp.geometry.outlines import Displacement
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.wire.errors import InputError


@pytest.fixture
def sim():
    sim = SimCell(simulated_site(), None)
    sim.lay_scene("tall", 1_000_001)
    return sim


def shapes(sim):
    return [shapely.Polygon(thing.outline_m) for thing in sim.things()]


def test_an_object_dropped_on_a_wall_stops_against_it(sim):
    box, wall = shapes(sim)
    x_m, y_m = np.subtract(wall.centroid.coords[0], box.centroid.coords[0])
    sim.move_thing(0, Displacement(x_m, y_m, 0))
    box, still = shapes(sim)
    assert 0 < box.distance(wall) < 0.004
    assert still == wall


def test_a_thing_is_told_where_the_physics_has_it_and_stays_there_when_another_moves(sim):
    world = sim.robot.world
    world.data.qpos[-7:] = 0.05, 0.06, 0, np.cos(0.2), 0, 0, np.sin(0.2)
    world.place_tool(world.tool_to_workspace)
    sim.move_thing(1, Displacement(0.05, 0.05, 0))
    assert sim.things()[0].outline_m == pytest.approx(world.corners_m(0)[:4, :2], abs=1e-4)


@pytest.mark.parametrize(
    ("index", "x_m", "cause"), [(2, 0, "no thing 2"), (0, -4, "off the table")]
)
def test_a_move_that_cannot_be_made_changes_nothing(sim, index, x_m, cause):
    before = sim.things()
    with pytest.raises(InputError, match=cause):
        sim.move_thing(index, Displacement(x_m, 0, 0))
    assert sim.things() == before
