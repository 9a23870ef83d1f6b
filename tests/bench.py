"""A real Cell, history and web application around scripted devices."""

from contextlib import contextmanager
from threading import Thread

from tests.scripted import (
    ManualTime,
    ScriptedCamera,
    ScriptedPlanner,
    ScriptedRobot,
    ScriptedSim,
    wait_until,
)
from wallgrasp.cell.archive import Archive
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.history import History
from wallgrasp.cell.rig import Rig
from wallgrasp.geometry.site import Site
from wallgrasp.web.server import Server, listen
from wallgrasp.wire.options import Options
from wallgrasp.wire.simulation import SimScene

TOKEN = "a-token-for-the-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


class Bench:
    def __init__(self, folder):
        self.folder, self.time = folder, ManualTime()
        self.robot, self.camera, self.planner = ScriptedRobot(), ScriptedCamera(), ScriptedPlanner()
        self.history = History(folder / "history.sqlite3")
        self.archive = Archive(folder / "pictures", retention_mib=10)
        rig = Rig("sim", Site(apron_m=0.2), self.camera, self.robot, ScriptedSim())
        self.cell = Cell(rig, self.planner, self.history, self.archive, self.time.clock)

    def close(self):
        self.cell.close()
        self.history.close()

    def lay_scene(self, **scene):
        with self.cell.restaging() as stagehand:
            stagehand.lay(SimScene(**scene))

    def propose(self):
        return self.cell.propose(Options()).id

    def approve(self, proposal_id=None):
        return self.cell.approve(proposal_id or self.propose(), "operator")

    def ended(self, run_id):
        wait_until(lambda: self.cell.run(run_id).ended_at)
        return self.cell.run(run_id)


@contextmanager
def serving(app, cell):
    """The application on a free loopback port, in a thread. Yields its address."""
    with listen("127.0.0.1", 0) as listener:
        server = Server(app, cell)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
