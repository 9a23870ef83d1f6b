"""Recovery through the cell, in the physics."""

from contextlib import closing, contextmanager

import numpy as np
import pytest

from tests.emulated import PARK, SCENE, SITE, grasp_motion
from tests.scenes import box, layout
from tests.scripted import ManualTime, ScriptedPlanner, wait_until
from wallgrasp.cell.archive import Archive
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.errors import (
    LatchedError,
    NotParkedError,
    UnsafeError,
    VoidProposalError,
)
from wallgrasp.cell.history import History
from wallgrasp.cell.proposals import Plan
from wallgrasp.cell.rig import Rig
from wallgrasp.geometry.motion import Phase
from wallgrasp.geometry.poke import Poke, poking
from wallgrasp.geometry.poses import coincide, shifted
from wallgrasp.sim.cell import SimCell
from wallgrasp.wire.options import Options
from wallgrasp.wire.proposals import Kind
from wallgrasp.wire.simulation import SimScene


class StoppingCell(Cell):
    stop_in = None

    def _advance(self, phase):
        super()._advance(phase)
        if phase is self.stop_in:
            self.stop_in = None
            self.stop("Stopped by a test.")

    def carry_out(self, proposal):
        run = self.approve(proposal.id, "operator")
        wait_until(lambda: self.run(run.id).ended_at)
        return self.run(run.id)


@pytest.fixture
def sim():
    sim = SimCell(SITE, None)
    sim.lay_scene(*SCENE)
    return sim


@pytest.fixture
def started(sim, tmp_path):
    """Starts a server's Cell on a world that outlives it, as a real one does."""

    @contextmanager
    def start(name="sim"):
        rig = Rig(name, SITE, sim.camera, sim.robot, sim)
        archive = Archive(tmp_path / "pictures", retention_mib=10)
        with (
            closing(History(tmp_path / "history.sqlite3")) as history,
            closing(
                StoppingCell(rig, ScriptedPlanner(), history, archive, ManualTime().clock)
            ) as cell,
        ):
            yield cell

    return start


def stop_a_grasp(cell, phase):
    cell.stop_in = phase
    proposal = cell.propose_plan(Kind.GRASP, lambda: Plan(grasp_motion(), "A test."))
    assert cell.carry_out(proposal).state == "stopped"


@pytest.mark.parametrize(("phase", "words"), [(Phase.CLOSE, "Open"), (Phase.CARRY, "held object")])
def test_after_a_restart_a_reset_and_an_approval_the_tool_is_parked(started, sim, phase, words):
    with started() as cell:
        stop_a_grasp(cell, phase)
    with started() as cell:
        assert cell.describe().needs_recovery
        with pytest.raises(LatchedError):
            cell.propose_recovery()
        cell.reset()
        with pytest.raises(NotParkedError, match="Recover it first"):
            cell.propose(Options())

        proposal = cell.propose_recovery()
        assert words in proposal.plan.reason
        assert not coincide(sim.robot.state().tool_to_workspace, PARK)
        run = cell.carry_out(proposal)
        assert (run.kind, run.state, run.action) == ("recovery", "done", None)
        assert coincide(sim.robot.state().tool_to_workspace, PARK, 0.001)
        assert not sim.robot.world.collided
    with started() as cell:
        assert not cell.describe().needs_recovery


def test_a_tool_that_is_moved_off_its_path_is_not_recovered(started, sim):
    with started() as cell:
        stop_a_grasp(cell, Phase.DESCEND)
        cell.reset()
        proposal = cell.propose_recovery()
        sim.robot.world.place_tool(shifted(sim.robot.state().tool_to_workspace, (0, 0, 0.05)))
        with pytest.raises(UnsafeError, match="has moved"):
            cell.approve(proposal.id, "operator")
        with pytest.raises(UnsafeError, match="by hand"):
            cell.propose_recovery()


def test_one_robots_latch_and_way_out_are_neither_used_nor_erased_by_another(started, sim):
    with started("ur") as cell:
        stop_a_grasp(cell, Phase.DESCEND)
    with started("sim") as cell:
        assert cell.describe().latch is None
        cell.reset()
        with pytest.raises(UnsafeError, match="by hand"):
            cell.propose_recovery()
        with cell.restaging() as stagehand:
            stagehand.lay(SimScene())
    with started("ur") as cell:
        assert cell.describe().latch.cause == "stop"
        assert cell.describe().needs_recovery


def test_a_rejected_recovery_is_void_and_has_no_alternative(started):
    with started() as cell:
        proposal = cell.propose_recovery()
        assert cell.reject(proposal.id) is None
        with pytest.raises(VoidProposalError, match="rejected"):
            cell.approve(proposal.id, "operator")


@pytest.mark.parametrize("phase", [Phase.DESCEND, Phase.POKE, Phase.BACK_OUT, Phase.LIFT])
def test_a_stopped_poke_is_recovered_without_touching_the_object_again(started, sim, phase):
    sim.lay(layout(box(0.2)))
    poke = Poke.at(np.array([0.115, 0.2]), 0.0, run_up_m=0.012, push_m=0.04)
    with started() as cell:
        cell.stop_in = phase
        proposal = cell.propose_plan(Kind.POKE, lambda: Plan(poking(poke, SITE, 0.1), "A test."))
        assert cell.carry_out(proposal).state == "stopped"
    lay_m = sim.things()[0].outline_m
    with started() as cell:
        cell.reset()
        assert cell.carry_out(cell.propose_recovery()).state == "done"
        cell.rig.require_parked()
    assert np.array(sim.things()[0].outline_m) == pytest.approx(np.array(lay_m), abs=0.002)
