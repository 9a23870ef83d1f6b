"""Safety rules 1 and 2: one approval, one motion, and only after a fresh look."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.scripted import ACTIONS
from wallgrasp.cell.errors import BusyError, StorageError, UnsafeError, VoidProposalError
from wallgrasp.devices.faults import CameraError, RobotError
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options
from wallgrasp.wire.runs import RunFilter, RunPage


def passed_through(robot, action):
    return any(np.allclose(position, (*action.point_m, 0)) for position in robot.visited)


def test_a_proposal_alone_moves_nothing(bench):
    bench.propose()
    assert bench.cell.describe().mode == "proposed"
    assert bench.robot.on_prepare.calls == bench.robot.on_travel.calls == 0


@pytest.mark.parametrize(("catches", "state"), [(True, "grasped"), (False, "pushed")])
def test_an_approval_performs_the_proposed_action(bench, catches, state):
    bench.robot.catches = catches
    run = bench.ended(bench.approve().id)
    assert (run.state, run.approved_by, run.action.x_m) == (state, "operator", ACTIONS[0].x_m)
    assert passed_through(bench.robot, ACTIONS[0])
    assert bench.cell.describe().mode == "idle"
    assert not bench.robot.prepared


def test_an_action_that_did_not_grasp_is_remembered_until_a_grasp_or_a_new_scene(bench):
    def made(catches):
        bench.robot.catches = catches
        return bench.ended(bench.approve().id).action.x_m

    first, second = (action.x_m for action in ACTIONS)
    assert [made(False), made(True), made(False)] == [first, second, first]
    bench.lay_scene(suite="low", seed=1)
    assert made(False) == first


def test_the_approval_is_stored_before_the_arm_moves(bench):
    with bench.robot.on_travel.held() as reached:
        run = bench.approve()
        reached()
        assert bench.history.runs(RunFilter(), 10) == [run]
        assert bench.robot.visited == []


def test_nothing_moves_when_the_approval_cannot_be_stored(bench):
    proposal_id = bench.propose()
    bench.history.close()
    with pytest.raises(StorageError):
        bench.approve(proposal_id)
    assert bench.robot.on_travel.calls == 0
    assert not bench.robot.prepared


def test_fifty_approvals_at_once_start_one_run(bench):
    proposal_id = bench.propose()
    with ThreadPoolExecutor(50) as pool:
        attempts = [pool.submit(bench.approve, proposal_id) for _ in range(50)]
    assert sum(isinstance(attempt.exception(), VoidProposalError) for attempt in attempts) == 49
    assert len(bench.cell.runs(RunPage())) == 1


@pytest.mark.parametrize(
    ("event", "fate"),
    [
        (lambda bench, _: bench.time.advance(60), "expired"),
        (lambda bench, _: bench.propose(), "newer"),
        (lambda bench, proposal_id: bench.cell.reject(proposal_id), "rejected"),
        (lambda bench, _: bench.lay_scene(), "change of scene"),
        (lambda bench, _: (bench.cell.stop("Stopped."), bench.cell.reset()), "stop"),
    ],
)
def test_a_void_proposal_cannot_be_approved_and_says_why(bench, event, fate):
    proposal_id = bench.propose()
    event(bench, proposal_id)
    with pytest.raises(VoidProposalError, match=fate):
        bench.approve(proposal_id)
    assert bench.robot.on_prepare.calls == 0


def test_a_proposal_stands_until_it_expires(bench):
    bench.propose()
    bench.time.advance(59)
    assert bench.cell.describe().proposal.expires_in_s == 1
    bench.time.advance(1)
    state = bench.cell.describe()
    assert (state.mode, state.proposal) == ("idle", None)


def test_a_changed_scene_refuses_the_approval_and_uses_it_up(bench):
    proposal_id = bench.propose()
    bench.planner.objection = "a hand is at the wall"
    with pytest.raises(UnsafeError, match="hand"):
        bench.approve(proposal_id)
    bench.planner.objection = None
    with pytest.raises(VoidProposalError):
        bench.approve(proposal_id)
    assert (bench.robot.on_travel.calls, bench.robot.prepared) == (0, False)
    assert bench.cell.runs(RunPage()) == []


def test_the_second_look_comes_after_a_slow_arm_is_ready(bench):
    bench.robot.on_prepare.effect = lambda: bench.time.advance(5)
    assert bench.ended(bench.approve().id).state == "grasped"


def test_a_look_over_a_second_old_refuses_the_approval(bench):
    bench.camera.on_capture.effect = lambda: bench.time.advance(1.1)
    with pytest.raises(UnsafeError, match=r"1\.1 s old"):
        bench.approve()
    assert bench.robot.on_travel.calls == 0


def test_a_look_gone_stale_on_a_slow_disk_moves_nothing(bench, monkeypatch):
    begin = bench.history.begin
    monkeypatch.setattr(bench.history, "begin", lambda *run: (begin(*run), bench.time.advance(2)))
    assert bench.ended(bench.approve().id).state == "failed"
    assert bench.robot.on_travel.calls == 0
    assert not bench.cell.describe().needs_recovery


def test_an_arm_that_is_not_ready_refuses_in_its_own_words(bench):
    bench.robot.on_prepare.raises(RobotError("The tool is not parked."))
    with pytest.raises(UnsafeError, match="not parked"):
        bench.approve()
    assert bench.cell.describe().mode == "idle"


def test_a_lost_camera_moves_nothing(bench):
    proposal_id = bench.propose()
    bench.camera.on_capture.raises(CameraError("Unplugged."))
    with pytest.raises(CameraError):
        bench.approve(proposal_id)
    assert (bench.robot.on_travel.calls, bench.robot.prepared) == (0, False)


def test_a_run_shuts_out_proposals_scenes_and_resets(bench):
    with bench.robot.on_travel.held():
        bench.approve()
        for command in (bench.propose, bench.cell.reset, bench.lay_scene):
            with pytest.raises(BusyError):
                command()


def test_rejecting_offers_the_next_choice_and_that_is_what_moves(bench):
    bench.ended(bench.approve(bench.cell.reject(bench.propose()).id).id)
    assert passed_through(bench.robot, ACTIONS[1])
    assert not passed_through(bench.robot, ACTIONS[0])


def test_rejecting_every_choice_leaves_none_and_takes_no_new_picture(bench):
    last = bench.cell.reject(bench.cell.reject(bench.propose()).id)
    assert bench.camera.on_capture.calls == 1
    assert last.look.prediction.status == "no_safe_action"
    with pytest.raises(VoidProposalError, match="no action"):
        bench.approve(last.id)


@pytest.mark.parametrize("options", [{"apron_m": 0.21}, {"fixtures": []}])
def test_a_request_cannot_loosen_what_the_cell_declares(bench, options):
    with pytest.raises(InputError, match=r"cell\.toml"):
        bench.cell.propose(Options(**options))


def test_a_request_may_narrow_the_apron(bench):
    assert bench.cell.propose(Options(apron_m=0.1)).look.situation.options.apron_m == 0.1


def test_a_proposal_on_an_earlier_picture_expires_when_that_one_would_have(bench):
    first = bench.propose()
    bench.time.advance(59)
    second = bench.cell.reject(first)
    bench.time.advance(1)
    with pytest.raises(VoidProposalError, match="expired"):
        bench.approve(second.id)
