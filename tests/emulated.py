"""The emulated cell and its Motions, for the tests of drivers and devices."""

import platform
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from wallgrasp.devices.performance import perform
from wallgrasp.emulator.cell import open_emulated_cell
from wallgrasp.geometry.motion import Motion, Move, Phase
from wallgrasp.geometry.poses import shifted
from wallgrasp.geometry.sag import Action, shovel_and_grasp
from wallgrasp.sim.cell import simulated_site
from wallgrasp.sim.suites import lay_out

PATIENCE_S = 120
"""Only ends a test that would otherwise hang."""
LENIENT = 0.2
"""The emulator's speed just after an event, so that a busy computer still reacts in its time."""
SITE = simulated_site()
PARK = SITE.stations.park
SCENE = "low", 0
"""One shovel along x, through its object's centre, grasps it."""

needs_hardware_libraries = pytest.mark.skipif(
    (sys.platform, platform.machine()) not in (("linux", "x86_64"), ("win32", "AMD64"))
    or sys.version_info >= (3, 15),
    reason="pyrealsense2 has wheels only for x86-64 Linux and Windows, to Python 3.14",
)


def grasp_action():
    return Action(*lay_out(*SCENE).objects[0].outline_m.mean(axis=0), 0.0)


def grasp_motion(site=SITE):
    return shovel_and_grasp(grasp_action(), site, 0.18)


def hop(by_m=(0.2, 0.0, 0.0)):
    """Out from park and back."""
    poses = shifted(PARK, by_m), PARK
    return Motion(tuple(Move(Phase.APPROACH, pose, 0.25, 50) for pose in poses))


@contextmanager
def prepared(robot, motion):
    robot.prepare(motion)
    try:
        yield
    finally:
        robot.finish()


def run(robot, motion, halt=None, **hooks):
    with prepared(robot, motion):
        return perform(motion, robot, SITE, halt or Event(), **hooks)


@contextmanager
def paused_in(cell, motion, halt=None, after_s=0.4):
    """Yields the run's future, with the emulator's clock stopped and the arm at full speed."""
    cell.emulator.pause_after(after_s)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run, cell.robot, motion, halt)
        try:
            assert cell.emulator.await_pause(PATIENCE_S)
            yield running
        finally:
            cell.emulator.resume(LENIENT)


@pytest.fixture(scope="module")
def emulated_cell():
    with open_emulated_cell(SITE, None) as cell:
        yield cell


@pytest.fixture
def emulated(emulated_cell):
    arm = emulated_cell.robot.arm
    emulated_cell.lay_scene(*SCENE)
    emulated_cell.emulator.use_pendant()
    yield emulated_cell
    emulated_cell.robot.finish()
    emulated_cell.robot.arm, emulated_cell.robot.site = arm, SITE
