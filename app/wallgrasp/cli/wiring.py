"""The one place where settings become devices, and devices a Cell."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext

from wallgrasp.cell.clock import Clock
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.rig import Rig
from wallgrasp.cli.hardware import open_camera_rig, open_emulated_rig, open_ur_rig
from wallgrasp.cli.storage import open_history
from wallgrasp.geometry.site import Site
from wallgrasp.policy.planner import Planner
from wallgrasp.settings import Settings
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.wire.state import SimScene


def open_rig(settings: Settings) -> AbstractContextManager[Rig]:
    bare_site = simulated_site if settings.robot in ("sim", "emulated") else Site
    site = settings.site.applied_to(bare_site(settings.tool, settings.pace))
    match settings.robot:
        case "sim":
            sim = SimCell(site, settings.sim.paced_speed)
            return nullcontext(Rig("sim", site, sim.camera, sim.robot, sim))
        case "emulated":
            return open_emulated_rig(settings, site)
        case "ur":
            return open_ur_rig(settings, site)
        case "none" if settings.camera.camera_to_workspace:
            return open_camera_rig(settings, site)
        case "none":
            return nullcontext(Rig("none", site))


@contextmanager
def open_cell(settings: Settings) -> Iterator[Cell]:
    planner = Planner.load(settings.weights)
    with open_history(settings.data_dir) as history, open_rig(settings) as rig:
        lifetime_s = settings.proposal_lifetime_s
        with closing(Cell(rig, planner, history, Clock(), proposal_lifetime_s=lifetime_s)) as cell:
            if rig.sim:
                cell.lay_scene(SimScene(suite=settings.sim.suite, seed=settings.sim.seed))
            yield cell
