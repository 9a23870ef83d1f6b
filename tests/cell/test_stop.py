"""Safety rules 5 and 6: a stop waits for nothing, and nothing resumes by itself."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.bench import Bench
from tests.scripted import Hook, wait_until
from wallgrasp.cell import machine
from wallgrasp.cell.errors import BusyError, ConflictError, LatchedError, VoidProposalError
from wallgrasp.devices.faults import RobotError
from wallgrasp.wire.state import Latch


def test_a_stop_latches_until_a_reset(bench):
    bench.cell.stop("Stopped by a test.")
    bench.lay_scene()
    with pytest.raises(LatchedError, match="Stopped by a test"):
        bench.propose()
    bench.cell.reset()
    assert bench.ended(bench.approve().id).state == "grasped"


def test_a_run_is_stopping_until_the_arm_is_still(bench):
    with bench.robot.on_travel.held() as reached:
        run = bench.approve()
        reached()
        bench.cell.stop("Stopped by a test.")
        assert bench.cell.run(run.id).state == bench.cell.describe().mode == "stopping"
        with pytest.raises(BusyError):
            bench.cell.reset()
    run = bench.ended(run.id)
    assert (run.state, run.detail, run.phase) == ("stopped", "Stopped by a test.", "approach")
    assert bench.cell.describe().mode == "latched"
    assert bench.robot.visited == []


@pytest.mark.parametrize(
    "hook", [lambda bench: bench.robot.on_prepare, lambda bench: bench.camera.on_capture]
)
def test_a_stop_overtakes_an_approval_and_no_reset_revives_it(bench, hook):
    proposal_id = bench.propose()
    with ThreadPoolExecutor() as pool, hook(bench).held() as reached:
        approval = pool.submit(bench.approve, proposal_id)
        reached()
        bench.cell.stop("Stopped.")
        assert not approval.done()
        reset = pool.submit(bench.cell.reset)
    assert isinstance(approval.exception(), LatchedError)
    assert reset.exception() is None
    with pytest.raises(VoidProposalError):
        bench.approve(proposal_id)
    assert bench.robot.on_travel.calls == 0


def test_a_stop_while_the_approval_is_being_stored_moves_nothing(bench, monkeypatch):
    begin, on_begin = bench.history.begin, Hook()
    monkeypatch.setattr(bench.history, "begin", lambda *run: (on_begin(), begin(*run)))
    with ThreadPoolExecutor() as pool, on_begin.held() as reached:
        approval = pool.submit(bench.approve)
        reached()
        bench.cell.stop("Stopped.")
    assert bench.ended(approval.result().id).state == "stopped"
    assert bench.robot.on_travel.calls == 0


def test_a_stop_during_a_look_leaves_no_proposal(bench):
    bench.camera.on_capture.effect = lambda: bench.cell.stop("Stopped.")
    with pytest.raises(LatchedError):
        bench.propose()
    assert bench.cell.describe().proposal is None


def test_a_reset_cannot_clear_a_stop_that_came_after_it(bench):
    latch = Latch(cause="stop", detail="Stopped.", since=bench.time.clock.now())
    once = machine.stop(machine.initial(None), latch)
    with pytest.raises(ConflictError, match="stopped again"):
        machine.reset(machine.stop(once, latch), stops_seen=once.stops)


@pytest.mark.parametrize(
    ("error", "detail"), [(RobotError("Protective stop."), "Protective"), (KeyError(), "internal")]
)
def test_a_fault_latches_and_is_not_retried(bench, error, detail):
    bench.robot.on_travel.raises(error)
    assert bench.ended(bench.approve().id).state == "failed"
    bench.cell.stop("Stopped.")
    assert detail in bench.cell.describe().latch.detail
    bench.cell.reset()
    assert (bench.robot.on_travel.calls, bench.robot.prepared) == (1, False)


def test_a_run_whose_end_cannot_be_stored_latches_the_cell(bench):
    with bench.robot.on_travel.held():
        bench.approve()
        bench.history.close()
    assert "Check the disk" in wait_until(lambda: bench.cell.describe().latch).detail


def test_a_stop_works_without_a_disk(bench):
    bench.history.close()
    bench.cell.stop("Stopped.")
    bench.cell.store_latch()
    assert bench.cell.describe().mode == "latched"


def test_the_latch_and_its_reset_both_survive_a_restart(bench):
    bench.cell.stop("Stopped before the restart.")
    bench.cell.store_latch()
    with closing(Bench(bench.folder)) as second:
        assert second.cell.describe().latch.detail == "Stopped before the restart."
        second.cell.reset()
    with closing(Bench(bench.folder)) as third:
        assert third.cell.describe().mode == "idle"


def test_closing_stops_a_run_and_records_it(bench):
    with ThreadPoolExecutor() as pool, bench.robot.on_travel.held() as reached:
        run = bench.approve()
        reached()
        pool.submit(bench.cell.close)
        wait_until(lambda: bench.cell.describe().latch)
    with closing(Bench(bench.folder)) as restarted:
        assert restarted.cell.run(run.id).state == "stopped"
        assert "shut down" in restarted.cell.describe().latch.detail
