"""What every Robot promises."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import takewhile
from threading import Event

import numpy as np
import pytest

from tests.emulated import PARK, SITE, grasp_motion, hop, prepared, run
from wallgrasp.devices.faults import HaltedError, RobotError
from wallgrasp.geometry.motion import Motion, Move, Phase
from wallgrasp.geometry.poses import at_height, coincide, shifted, tool_pose

GO = Event()
OPEN_M = SITE.tool.opening_m


class HaltOnceMoving(Event):
    """Sets itself when it is asked with the tool under way, so that no clock is involved."""

    def __init__(self, robot):
        super().__init__()
        self.robot = robot

    def is_set(self):
        if not coincide(self.robot.state().tool_to_workspace, PARK, 0.002):
            self.set()
        return super().is_set()


def test_it_starts_parked_open_and_unloaded(cell):
    state = cell.robot.state()
    assert coincide(state.tool_to_workspace, PARK, 1e-4)
    assert state.opening_m == pytest.approx(OPEN_M, abs=0.001)
    assert state.force_n < 1


def test_preparing_and_finishing_move_nothing_and_finishing_twice_is_harmless(cell):
    with prepared(cell.robot, grasp_motion()):
        assert coincide(cell.robot.state().tool_to_workspace, PARK, 1e-4)
    cell.robot.finish()
    assert coincide(cell.robot.state().tool_to_workspace, PARK, 1e-4)


def test_a_travel_that_turns_the_tool_arrives(cell):
    to = tool_pose((-0.1, -0.2, 0.3), np.radians(80), np.radians(45))
    with prepared(cell.robot, hop()):
        assert cell.robot.travel(to, 0.25, 50, GO)
        assert coincide(cell.robot.state().tool_to_workspace, to, 0.001)


@pytest.mark.parametrize(("speed_m_s", "limit_n"), [(0.01, 8), (0.05, 40)])
def test_a_travel_into_the_table_ends_there_near_its_force_limit(cell, speed_m_s, limit_n):
    hover = at_height(shifted(PARK, (0.2, 0, 0)), 0.01)
    with prepared(cell.robot, hop()):
        assert cell.robot.travel(hover, 0.25, 50, GO)
        assert not cell.robot.travel(at_height(hover, -0.05), speed_m_s, limit_n, GO)
        state = cell.robot.state()
    assert state.tool_to_workspace[2, 3] == pytest.approx(0, abs=0.001)
    assert state.force_n < limit_n + 8


def touch_down(table_m):
    """A grasp up to its touch-down, where the table is this much higher than is believed."""
    steps = takewhile(lambda step: step.phase is not Phase.SHOVEL, grasp_motion().steps)
    return Motion(tuple(replace(step, to=shifted(step.to, (0, 0, -table_m))) for step in steps))


@pytest.mark.parametrize("table_m", [-0.004, 0.002])
def test_a_touch_down_finds_a_table_that_is_a_little_off(cell, table_m):
    run(cell.robot, touch_down(table_m))
    assert cell.robot.state().tool_to_workspace[2, 3] == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize(("table_m", "words"), [(0.004, "above the table"), (-0.007, "not find")])
def test_contact_over_three_millimetres_early_or_none_at_all_is_a_fault(cell, table_m, words):
    with pytest.raises(RobotError, match=words):
        run(cell.robot, touch_down(table_m))


def test_empty_fingers_reach_each_opening_and_hold_nothing(cell):
    with prepared(cell.robot, hop()):
        for opening_m in (0.04, 0.0, OPEN_M):
            assert cell.robot.grip(opening_m, GO)
            assert cell.robot.state().opening_m == pytest.approx(opening_m, abs=0.0015)
        assert not cell.robot.holds_object(GO)
        cell.robot.activate(GO)
        assert cell.robot.state().opening_m == pytest.approx(OPEN_M, abs=0.0015)


def test_a_halt_set_beforehand_moves_neither_arm_nor_fingers(cell):
    halt = Event()
    halt.set()
    with prepared(cell.robot, hop()):
        with pytest.raises(HaltedError):
            cell.robot.travel(shifted(PARK, (0.2, 0, 0)), 0.25, 50, halt)
        with pytest.raises(HaltedError):
            cell.robot.grip(0.0, halt)
    state = cell.robot.state()
    assert coincide(state.tool_to_workspace, PARK, 1e-4)
    assert state.opening_m == pytest.approx(OPEN_M, abs=0.001)


def test_a_halt_on_the_way_leaves_it_short_and_able_to_go_on_from_there(cell):
    far = shifted(PARK, (0.4, 0, 0))
    with prepared(cell.robot, hop()), pytest.raises(HaltedError):
        cell.robot.travel(far, 0.005, 50, HaltOnceMoving(cell.robot))
    here = cell.robot.state().tool_to_workspace
    assert 0.001 < here[0, 3] - PARK[0, 3] < 0.39
    run(cell.robot, replace(hop(), start=here))
    assert coincide(cell.robot.state().tool_to_workspace, PARK, 0.001)


def test_it_refuses_a_motion_that_starts_elsewhere(cell):
    away = shifted(PARK, (0.02, 0, 0))
    with pytest.raises(RobotError, match="has moved"):
        cell.robot.prepare(replace(hop(), start=away))
    run(cell.robot, Motion((Move(Phase.APPROACH, away, 0.25, 50),)))
    with pytest.raises(RobotError, match="not parked"):
        cell.robot.prepare(hop())


def test_it_grasps_delivers_and_parks_while_another_thread_reads_its_state(cell):
    with ThreadPoolExecutor(1) as thread:
        widths_m = []

        def note_width(phase):
            if phase is Phase.CARRY:
                widths_m.append(thread.submit(cell.robot.state).result().opening_m)

        assert run(cell.robot, grasp_motion(), on_phase=note_width)
    assert 0.01 < widths_m[0] < 0.06
    assert coincide(cell.robot.state().tool_to_workspace, PARK, 0.001)
