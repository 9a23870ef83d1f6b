"""The Cell: takes commands, and drives the state machine, the devices and the history."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from threading import Event, Lock
from typing import Concatenate

from wallgrasp.cell import machine
from wallgrasp.cell.clock import Clock, random_id
from wallgrasp.cell.errors import ConflictError, StorageError, VoidProposalError
from wallgrasp.cell.executor import Execution
from wallgrasp.cell.grasping import Grasping, refuse_loosening, remembered
from wallgrasp.cell.health import Health
from wallgrasp.cell.history import History
from wallgrasp.cell.machine import State
from wallgrasp.cell.proposals import DEFAULT_LIFETIME_S, Look, Plan, Proposal
from wallgrasp.cell.recovering import plan_recovery
from wallgrasp.cell.rig import Rig
from wallgrasp.cell.trail import Trail
from wallgrasp.geometry.motion import Phase
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.planner import Planner
from wallgrasp.wire.options import Options
from wallgrasp.wire.proposals import Kind
from wallgrasp.wire.runs import ApprovedAction, Run, RunState
from wallgrasp.wire.state import CellState, Latch, SimScene, Simulation

log = logging.getLogger(__name__)


class Cell:
    """Safe to call from any thread.

    Commands take turns, and may wait on a device or the disk. `stop` and `describe` take no turn:
    they share with the others only a lock that is held for one pure transition.
    """

    def __init__(
        self,
        rig: Rig,
        planner: Planner,
        history: History,
        clock: Clock,
        new_id: Callable[[], str] = random_id,
        proposal_lifetime_s: float = DEFAULT_LIFETIME_S,
    ) -> None:
        self.rig, self.history, self.clock = rig, history, clock
        self.grasping = Grasping(planner, rig)
        self.trail, self._health = Trail(history, rig.name), Health(rig.probes)
        self.closed = False
        self._new_id, self._lifetime_s = new_id, proposal_lifetime_s
        self._state = machine.initial(history.recover(rig.name, clock.now()))
        self._scene: SimScene | None = None
        self._attempts: tuple[Attempt, ...] = ()
        self._turn, self._transition, self._latch_storage = Lock(), Lock(), Lock()
        self._arm_thread = ThreadPoolExecutor(1, thread_name_prefix="arm")

    def describe(self) -> CellState:
        now_s, sim = self.clock.steady_s(), self.rig.sim
        state = self._apply(machine.expire, now_s)
        return CellState(
            mode=state.mode,
            robot=self.rig.name,
            model=self.grasping.planner.name,
            latch=state.latch,
            locked=self.rig.locked,
            troubles=self._health.troubles,
            needs_recovery=self.trail.way_out is not None and state.mode not in machine.ACTIVE,
            proposal=state.proposal.describe(now_s) if state.proposal else None,
            run=state.run,
            simulation=Simulation(suites=list(sim.suites), scene=self._scene) if sim else None,
        )

    def proposal(self, proposal_id: str) -> Proposal:
        return machine.standing(self._state, proposal_id, self.clock.steady_s())

    def run(self, run_id: str) -> Run:
        return self._up_to_date(self.history.run(run_id))

    def runs(self, limit: int, before_id: str | None = None) -> list[Run]:
        return [self._up_to_date(run) for run in self.history.runs(limit, before_id)]

    def propose(self, options: Options) -> Proposal:
        with self._turn:
            self.grasping.require_unlocked()
            refuse_loosening(options, self.rig.site)
            self._make_way()
            self.grasping.require_parked()
            return self._offer_grasp(self.grasping.look(options, self._attempts))

    def propose_plan(self, kind: Kind, plan: Callable[[], Plan]) -> Proposal:
        """Offer a Motion that rests on no Prediction. `plan` is called with the arm still."""
        self.rig.require_robot()
        with self._turn:
            self._make_way()
            return self._offer(kind, plan(), None)

    def propose_recovery(self) -> Proposal:
        return self.propose_plan(Kind.RECOVERY, lambda: plan_recovery(self.rig, self.trail.way_out))

    def reject(self, proposal_id: str) -> Proposal | None:
        """Void a proposal, and offer the next best if it is a grasp."""
        with self._turn:
            proposal = self.proposal(proposal_id)
            if proposal.plan is None:
                raise VoidProposalError("This proposal has no alternative. Ask for a new one.")
            self._apply(machine.withdraw, "was rejected")
            if proposal.look is None:
                return None
            return self._offer_grasp(self.grasping.next_best(proposal.look, self._attempts))

    def approve(self, proposal_id: str, operator: str) -> Run:
        """Check, store, and only then set the arm going. A refusal also uses up the proposal."""
        with self._turn:
            if self.closed:
                raise ConflictError("The server is shutting down.")
            proposal, halt = self.proposal(proposal_id), Event()
            self._apply(machine.accept, proposal_id, self.clock.steady_s(), halt)
            assert proposal.plan, "only a proposal with a plan is accepted"
            execution = Execution(proposal.plan, self.rig, self.trail, self.clock, halt)
            try:
                looked_s = execution.clear()
                run = self._new_run(proposal, operator)
                self.history.begin(run, proposal.plan.motion)
            except BaseException:
                execution.abandon()
                self._apply(machine.refuse)
                raise
            started = self._apply(machine.start, run).run
            self._arm_thread.submit(self._carry_out, execution, looked_s, run, proposal.look)
            return started or run

    def stop(self, detail: str) -> None:
        """Halt and latch at once, touching neither device nor disk. Follow with `store_latch`."""
        state = self._apply(
            machine.stop, Latch(cause="stop", detail=detail, since=self.clock.now())
        )
        if state.halt:
            state.halt.set()

    def store_latch(self) -> None:
        """A full disk is only logged: it must not make a stop look as if it had failed."""
        with self._latch_storage:
            try:
                self.history.set_latch(self.rig.name, self._state.latch)
            except StorageError as error:
                log.error("The latch was not stored. %s", error)

    def reset(self) -> None:
        stops_seen = self._state.stops
        with self._turn:
            self._apply(machine.reset, stops_seen)
            self.store_latch()

    def lay_scene(self, scene: SimScene) -> None:
        sim = self.rig.require_sim()
        with self.undisturbed():
            sim.lay_scene(scene.suite, scene.seed)
            self._scene, self._attempts = scene, ()
            self._apply(machine.withdraw, "was voided by a new scene")
            self.trail.mark(None)

    @contextmanager
    def undisturbed(self) -> Iterator[None]:
        """The arm is still, and no other command runs until the block ends."""
        with self._turn:
            machine.require_still(self._state)
            yield

    def refit(self, rig: Rig) -> None:
        """Within `undisturbed`: go on with the same devices, otherwise calibrated."""
        self._apply(machine.withdraw, "was voided by a change of calibration")
        self.rig, self.grasping = rig, replace(self.grasping, rig=rig)

    def close(self) -> None:
        """Stop any run, and wait until the arm is still and the run recorded."""
        self.closed = True
        self._health.close()
        self._stop_if_active()
        with self._turn:
            self._stop_if_active()  # An approval may have been just short of acceptance.
            self._arm_thread.shutdown()

    def _stop_if_active(self) -> None:
        if self._state.mode in machine.ACTIVE:
            self.stop("The server was shut down during a run.")
            self.store_latch()

    def _apply[**P](
        self, transition: Callable[Concatenate[State, P], State], *args: P.args, **kwargs: P.kwargs
    ) -> State:
        with self._transition:
            self._state = transition(self._state, *args, **kwargs)
            return self._state

    def _make_way(self) -> None:
        machine.require_ready(self._state)
        self._apply(machine.withdraw, "was replaced by a newer one")

    def _offer_grasp(self, look: Look) -> Proposal:
        return self._offer(Kind.GRASP, self.grasping.plan(look), look)

    def _offer(self, kind: Kind, plan: Plan | None, look: Look | None) -> Proposal:
        proposal = Proposal(
            id=self._new_id(),
            kind=kind,
            plan=plan,
            look=look,
            expires_at=self.clock.now() + timedelta(seconds=self._lifetime_s),
            deadline_s=self.clock.steady_s() + self._lifetime_s,
        )
        self._apply(machine.offer, proposal)
        return proposal

    def _new_run(self, proposal: Proposal, operator: str) -> Run:
        prediction = proposal.look.prediction if proposal.look else None
        action = prediction.action if prediction else None
        return Run(
            id=self._new_id(),
            state=RunState.RUNNING,
            kind=proposal.kind,
            proposal_id=proposal.id,
            approved_by=operator,
            robot=self.rig.name,
            action=ApprovedAction.model_validate(action, from_attributes=True) if action else None,
            model=prediction.model if prediction else None,
            started_at=self.clock.now(),
        )

    def _carry_out(
        self, execution: Execution, looked_s: float, run: Run, look: Look | None
    ) -> None:
        outcome = execution.move(looked_s, self._advance)
        if look:
            self._attempts = remembered(self._attempts, look, outcome.state)
        now, stop = self.clock.now(), self._state.latch
        fault = Latch(cause="fault", detail=outcome.detail, since=now) if outcome.detail else None
        detail = stop.detail if stop and outcome.state is RunState.STOPPED else outcome.detail
        run = self._up_to_date(run).model_copy(
            update={"state": outcome.state, "detail": detail, "ended_at": now}
        )
        try:
            self.history.end(run, fault or stop)
        except StorageError as error:
            fault = fault or Latch(cause="fault", detail=str(error), since=now)
        self._apply(machine.finish, run, fault)

    def _advance(self, phase: Phase) -> None:
        self._apply(machine.advance, phase)

    def _up_to_date(self, run: Run) -> Run:
        """The machine's word on the latest run wins, so that /runs and /state never disagree."""
        latest = self._state.run
        return latest if latest and latest.id == run.id else run
