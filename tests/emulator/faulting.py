"""The real server on the real drivers, which pauses the emulator in a chosen phase of a grasp."""

from contextlib import closing, contextmanager
from multiprocessing import get_context
from multiprocessing.connection import wait
from types import SimpleNamespace

from tests.bench import TOKEN, serving
from tests.emulated import PATIENCE_S, SITE, grasp_action, grasp_motion
from tests.scripted import ManualTime, ScriptedDecision, ScriptedPlanner
from wallgrasp.cell.archive import Archive
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.history import History
from wallgrasp.cell.rig import Rig
from wallgrasp.emulator.cell import EmulatedCell, emulated_arm
from wallgrasp.geometry.motion import Phase
from wallgrasp.web.access import Access
from wallgrasp.web.app import create_app

PAUSE_AFTER_S = {Phase.SHOVEL: 1.7, Phase.TOUCH_DOWN: 0.15}
"""Far enough for the finger to be under the object. Elsewhere, 0.25 s reaches full speed."""


class SurePlanner(ScriptedPlanner):
    """One action that passes through every phase, whatever the weights would choose."""

    def decide(self, frame, options, site, reach=None, attempts=(), goal=None):
        return ScriptedDecision((SimpleNamespace(action=grasp_action(), motion=grasp_motion()),))


class PausingCell(Cell):
    pause_in = None

    def _advance(self, phase):
        super()._advance(phase)
        if phase is self.pause_in:
            self.pause_in = None
            self.rig.sim.emulator.pause_after(PAUSE_AFTER_S.get(phase, 0.25))


@contextmanager
def server_on(emulated, folder, pause_in=None):
    """Yields its address."""
    clock = ManualTime().clock
    with (
        closing(History(folder / "history.sqlite3")) as history,
        closing(Access(folder / "access.sqlite3", clock)) as access,
    ):
        access.adopt_token(TOKEN)
        archive = Archive(folder / "pictures", retention_mib=10)
        cell = PausingCell(_rig(emulated), SurePlanner(), history, archive, clock)
        cell.pause_in = pause_in
        with serving(create_app(cell, access), cell) as address:
            yield address


@contextmanager
def server_process_on(emulator, folder, pause_in):
    """Yields a process that can be killed while the arm lives on, and its address."""
    spawn = get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_serve, args=(emulator, folder, pause_in, theirs))
    process.start()
    theirs.close()
    try:
        yield process, ours.recv()
    finally:
        process.kill()
        process.join()


def kill(process):
    process.kill()
    assert wait([process.sentinel], PATIENCE_S)


def _rig(emulated):
    camera, robot = emulated.camera, emulated.robot
    probes = robot.check, camera.identity
    return Rig("emulated", robot.site, camera, robot, emulated, robot.arm, probes)


def _serve(emulator, folder, pause_in, test):
    with server_on(EmulatedCell(emulator, emulated_arm(SITE), SITE), folder, pause_in) as address:
        test.send(address)
        test.recv()
