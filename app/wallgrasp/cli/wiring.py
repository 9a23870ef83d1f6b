"""The one place where settings become devices, and devices a Cell."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext

from wallgrasp.cell.clock import Clock
from wallgrasp.cell.commissioning.guide import Guide
from wallgrasp.cell.commissioning.outfit import calibrated_rig
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.rig import Rig
from wallgrasp.cli.hardware import first_calibration, open_camera_rig, open_hardware
from wallgrasp.cli.storage import calibration_path, open_archive, open_history
from wallgrasp.geometry.site import Site
from wallgrasp.policy.planner import Planner
from wallgrasp.settings import Settings
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.wire.simulation import SimScene


@contextmanager
def open_guided_cell(settings: Settings) -> Iterator[tuple[Cell, Guide | None]]:
    """The Guide is there if the cell has an arm to calibrate."""
    if settings.robot in ("sim", "none"):
        with _open_armless_rig(settings) as rig, _open_cell(settings, rig) as cell:
            yield cell, None
        return
    with open_hardware(settings) as hardware:
        calibration = first_calibration(settings, hardware)
        # A rehearsal never reaches the disk, where it could displace a real calibration.
        path = None if hardware.hands else calibration_path(settings.data_dir)
        with _open_cell(settings, calibrated_rig(hardware, calibration)) as cell:
            yield cell, Guide(cell, hardware, calibration, path)


def _open_armless_rig(settings: Settings) -> AbstractContextManager[Rig]:
    bare_site = simulated_site if settings.robot == "sim" else Site
    site = settings.site.applied_to(bare_site(settings.tool, settings.pace))
    if settings.robot == "sim":
        sim = SimCell(site, settings.sim.paced_speed)
        return nullcontext(Rig("sim", site, sim.camera, sim.robot, sim))
    if settings.camera.camera_to_workspace:
        return open_camera_rig(settings, site)
    return nullcontext(Rig("none", site))


@contextmanager
def _open_cell(settings: Settings, rig: Rig) -> Iterator[Cell]:
    planner, lifetime_s = (
        Planner.load(settings.weights, settings.poke_weights),
        settings.proposal_lifetime_s,
    )
    archive = open_archive(settings.data_dir, settings.retention_mib)
    with (
        open_history(settings.data_dir) as history,
        closing(
            Cell(rig, planner, history, archive, Clock(), proposal_lifetime_s=lifetime_s)
        ) as cell,
    ):
        if rig.sim:
            with cell.restaging() as stagehand:
                stagehand.lay(SimScene(suite=settings.sim.suite, seed=settings.sim.seed))
        yield cell
