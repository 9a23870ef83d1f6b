"""The one place where settings become devices, and devices a Cell."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from wallgrasp.cell.clock import Clock
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.rig import Rig
from wallgrasp.cli.storage import open_history
from wallgrasp.geometry.site import Site
from wallgrasp.policy.planner import Planner
from wallgrasp.settings import Settings
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.wire.state import SimScene


@contextmanager
def open_rig(settings: Settings) -> Iterator[Rig]:
    match settings.robot:
        case "sim":
            site = settings.site.applied_to(simulated_site(settings.tool, settings.pace))
            speed = settings.sim.speed
            sim = SimCell(site, None if speed == "unpaced" else speed)
            yield Rig("sim", site, sim.camera, sim.robot, sim)
        case "none":
            yield Rig("none", settings.site.applied_to(Site(settings.tool, settings.pace)))


@contextmanager
def open_cell(settings: Settings) -> Iterator[Cell]:
    planner = Planner.load(settings.weights)
    with open_history(settings.data_dir) as history, open_rig(settings) as rig:
        lifetime_s = settings.proposal_lifetime_s
        with closing(Cell(rig, planner, history, Clock(), proposal_lifetime_s=lifetime_s)) as cell:
            if rig.sim:
                cell.lay_scene(SimScene(suite=settings.sim.suite, seed=settings.sim.seed))
            yield cell
