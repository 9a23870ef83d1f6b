"""Ways out of a grasp, performed in the physics from the middle of each of its steps."""

from threading import Event

import numpy as np
import pytest

from tests.emulated import PARK, SCENE, SITE, grasp_motion
from wallgrasp.devices.faults import HaltedError
from wallgrasp.devices.performance import perform
from wallgrasp.geometry.motion import Phase, Travel
from wallgrasp.geometry.poses import coincide, shifted
from wallgrasp.geometry.recovery import SLOW_M_S, Leg, recovery, way_out
from wallgrasp.geometry.route import furthest
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.sim.robot import SimRobot
from wallgrasp.sim.suites import lay_out
from wallgrasp.sim.world import World

GRASP, MISS = grasp_motion(), shovel_and_grasp(Action(0.0, 0.0, 0.0), SITE, 0.18)


class HaltAt(Event):
    def __init__(self, world):
        super().__init__()
        self.world, self.time_s = world, np.inf

    def is_set(self):
        return self.world.data.time >= self.time_s


def cut_short(robot, motion, step_index, after_s=0.15):
    """Halt a Motion a little way into one of its steps, and return the way out."""
    legs, halt = [], HaltAt(robot.world)

    def note(step):
        pose = robot.state().tool_to_workspace
        legs.append(Leg(step, pose, furthest(step, pose, SITE.tool)))
        if len(legs) == step_index + 1:
            halt.time_s = robot.world.data.time + after_s

    with pytest.raises(HaltedError):
        perform(motion, robot, SITE, halt, before_step=note)
    return way_out(motion, legs, SITE.pace)


def recovery_for(robot, way):
    pose = robot.state().tool_to_workspace
    assert way.covers(pose)
    return recovery(way.if_holding if robot.world.lifted() else way.if_empty, pose, SITE.pace)


def assert_parked_cleanly(robot):
    state = robot.state()
    assert coincide(state.tool_to_workspace, PARK, 0.001)
    assert state.opening_m == pytest.approx(SITE.tool.opening_m, abs=0.001)
    assert not robot.world.collided
    assert robot.world.peak_force_n < 50


@pytest.fixture
def robot():
    return SimRobot(World(lay_out(*SCENE), SITE.tool, PARK))


@pytest.mark.parametrize(
    ("motion", "index"),
    [(GRASP, k) for k in range(len(GRASP.steps + GRASP.if_held) - 1)]
    + [(MISS, k) for k in range(5, len(MISS.steps + MISS.if_empty) - 1)],
)
def test_from_any_step_the_tool_gets_back_to_park_slowly_touching_nothing_fixed(
    robot, motion, index
):
    back = recovery_for(robot, cut_short(robot, motion, index))
    assert max(step.speed_m_s for step in back.steps if isinstance(step, Travel)) <= SLOW_M_S
    perform(back, robot, SITE, Event())
    assert_parked_cleanly(robot)


def test_a_carried_object_is_put_back_in_the_workspace_not_dropped(robot):
    way = cut_short(robot, GRASP, len(GRASP.steps) + 1, after_s=1.0)
    assert robot.world.lifted()
    lowest_m = []

    def note(phase):
        if phase is Phase.RELEASE:
            lowest_m.append(robot.world.corners_m(0)[:, 2].min())

    perform(recovery_for(robot, way), robot, SITE, Event(), note)
    assert lowest_m[0] < 0.003
    assert robot.world.corners_m(0)[:, :2].mean(axis=0) == pytest.approx((0.2, 0.2), abs=0.2)


@pytest.mark.parametrize("index", range(1, 8))
def test_a_recovery_that_is_cut_short_can_itself_be_recovered(robot, index):
    first = recovery_for(robot, cut_short(robot, GRASP, len(GRASP.steps) + 1, after_s=1.0))
    perform(recovery_for(robot, cut_short(robot, first, index)), robot, SITE, Event())
    assert_parked_cleanly(robot)


def test_a_tool_that_was_moved_off_its_path_has_no_way_out(robot):
    way = cut_short(robot, GRASP, 2)
    assert not way.covers(shifted(robot.state().tool_to_workspace, (0.02, 0, 0)))
