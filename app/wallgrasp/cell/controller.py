"""The Cell: takes commands, and drives the state machine, the devices and the history."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from threading import Event, Lock
from typing import Concatenate

from wallgrasp.cell import machine
from wallgrasp.cell.archive import Archive
from wallgrasp.cell.clock import Clock, random_id
from wallgrasp.cell.errors import (
    ConflictError,
    NotParkedError,
    StorageError,
    UnsafeError,
    VoidProposalError,
)
from wallgrasp.cell.executor import Execution
from wallgrasp.cell.health import Health
from wallgrasp.cell.history import History
from wallgrasp.cell.looking import Look, Situation, refuse_loosening
from wallgrasp.cell.machine import State
from wallgrasp.cell.proposals import DEFAULT_LIFETIME_S, Plan, Proposal
from wallgrasp.cell.recovering import plan_recovery
from wallgrasp.cell.rig import Rig
from wallgrasp.cell.snapshots import Snapshot
from wallgrasp.cell.staging import Stagehand
from wallgrasp.cell.trail import Trail
from wallgrasp.cell.zones import Zones
from wallgrasp.geometry.motion import Phase
from wallgrasp.perception.frame import GoalPicture
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.planner import Planner
from wallgrasp.wire.options import ActionSpec, Options, Pick
from wallgrasp.wire.proposals import Kind
from wallgrasp.wire.runs import Run, RunPage, RunState
from wallgrasp.wire.state import CellState, Latch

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
        archive: Archive,
        clock: Clock,
        new_id: Callable[[], str] = random_id,
        proposal_lifetime_s: float = DEFAULT_LIFETIME_S,
    ) -> None:
        self.planner, self.history, self.archive, self.clock = planner, history, archive, clock
        self.zones, self._unzoned_site = Zones(history, rig.name, rig.site), rig.site
        self.rig = replace(rig, site=self.zones.applied_to(rig.site))
        self.trail, self._health = Trail(history, rig.name), Health(rig.probes)
        self.closed = False
        self._new_id, self._lifetime_s = new_id, proposal_lifetime_s
        self._state = machine.initial(history.recover(rig.name, clock.now()))
        self._stagehand = rig.sim and Stagehand(rig.sim)
        self._attempts: tuple[Attempt, ...] = ()
        self._turn, self._transition, self._latch_storage = Lock(), Lock(), Lock()
        self._arm_thread = ThreadPoolExecutor(1, thread_name_prefix="arm")
        self._last_motion: list[Future[None]] = []

    def describe(self) -> CellState:
        now_s = self.clock.steady_s()
        state = self._apply(machine.expire, now_s)
        return CellState(
            mode=state.mode,
            robot=self.rig.name,
            model=self.planner.name,
            latch=state.latch,
            locked=self.rig.locked,
            troubles=self._health.troubles,
            needs_recovery=self.trail.way_out is not None and state.mode not in machine.ACTIVE,
            proposal=state.proposal.describe(now_s) if state.proposal else None,
            run=state.run,
            zones=self.zones.all,
            simulation=self._stagehand and self._stagehand.describe(),
        )

    def proposal(self, proposal_id: str) -> Proposal:
        return machine.standing(self._state, proposal_id, self.clock.steady_s())

    def run(self, run_id: str) -> Run:
        return self._up_to_date(self.history.run(run_id))

    def runs(self, page: RunPage) -> list[Run]:
        return [self._up_to_date(run) for run in self.history.runs(page, page.limit, page.before)]

    def picture_after(self, run_id: str) -> bytes:
        motion, run = self._last_motion, self.run(run_id)
        if run.ended_at and run is self._state.run:
            wait(motion)
        return self.archive.after(run.proposal_id)

    def look(
        self, options: Options, goal: GoalPicture | None, attempts: Sequence[Attempt] = ()
    ) -> Look:
        """With the cell's own camera. It takes no turn."""
        rig = self.rig
        frame = rig.require_camera().capture()
        return Look(self.planner, Situation(frame, options, rig.site, rig.arm, attempts, goal))

    def propose(self, options: Options, goal: GoalPicture | None = None) -> Proposal:
        with self._turn:
            self.rig.require_unlocked()
            refuse_loosening(options, self.rig.site)
            self._make_way()
            self.rig.require_parked()
            if options.may_poke is None:
                options = options.model_copy(update={"may_poke": True})
            return self._offer_action(self.look(options, goal, self._attempts))

    def propose_plan(self, kind: Kind, plan: Callable[[], Plan]) -> Proposal:
        """Offer a Motion that rests on no Prediction. `plan` is called with the arm still."""
        self.rig.require_robot()
        with self._turn:
            self._make_way()
            return self._offer(kind, plan(), None)

    def propose_recovery(self) -> Proposal:
        return self.propose_plan(Kind.RECOVERY, lambda: plan_recovery(self.rig, self.trail.way_out))

    def reject(self, proposal_id: str) -> Proposal | None:
        """Void a proposal, and offer the next best if it rests on a look."""
        with self._turn:
            proposal = self.proposal(proposal_id)
            if proposal.plan is None:
                raise VoidProposalError("This proposal has no alternative. Ask for a new one.")
            self._apply(machine.withdraw, "was rejected")
            if not (proposal.look and (action := proposal.look.prediction.action)):
                return None
            rejected = ActionSpec.model_validate(action, from_attributes=True)
            return self._offer_action(
                Look(self.planner, proposal.look.situation.without(rejected)), proposal
            )

    def choose(self, proposal_id: str, pick: Pick) -> Proposal:
        """Offer another action on a proposal's frame. If the guard objects, the proposal stands."""
        with self._turn:
            if (before := self.proposal(proposal_id)).look is None:
                raise VoidProposalError("This proposal has no heatmap to choose from.")
            look = Look(self.planner, before.look.situation.picking(pick))
            if look.prediction.action is None:
                raise UnsafeError(look.prediction.reason)
            return self._offer_action(look, before)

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
                wait(self._last_motion)
                self.archive.prepare_for_run(proposal_id)
                looked_s = execution.clear()
                run = proposal.as_run(self._new_id(), operator, self.rig.name, self.clock.now())
                self.history.begin(run, proposal.plan.motion)
            except BaseException:
                execution.abandon()
                self._apply(machine.refuse)
                raise
            started = self._apply(machine.start, run).run
            carry_out = partial(self._carry_out, execution, looked_s, run, proposal.look)
            self._last_motion = [self._arm_thread.submit(carry_out)]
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

    @contextmanager
    def restaging(self) -> Iterator[Stagehand]:
        """For changing a simulated world, which parks the tool."""
        self.rig.require_sim()
        assert self._stagehand
        with self.undisturbed():
            yield self._stagehand
            self._attempts = ()
            self._apply(machine.withdraw, "was voided by a change of scene")
            self.trail.mark(None)

    @contextmanager
    def rezoning(self) -> Iterator[Zones]:
        with self.undisturbed():
            if self.trail.way_out:
                raise NotParkedError(
                    "The way back to park was checked against the zones as they are. Recover the "
                    "tool before changing them."
                )
            yield self.zones
            self.refit(replace(self.rig, site=self._unzoned_site), "zones")

    @contextmanager
    def undisturbed(self) -> Iterator[None]:
        """The arm is still, and no other command runs until the block ends."""
        with self._turn:
            machine.require_still(self._state)
            wait(self._last_motion)
            yield

    def refit(self, rig: Rig, change: str = "calibration") -> None:
        """Within `undisturbed`: go on with the same devices, otherwise calibrated."""
        self._apply(machine.withdraw, f"was voided by a change of {change}")
        self.rig, self._unzoned_site = replace(rig, site=self.zones.applied_to(rig.site)), rig.site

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

    def _offer_action(self, look: Look, earlier: Proposal | None = None) -> Proposal:
        """One on the picture of an `earlier` proposal expires when that would have."""
        proposal = self._offer(Kind(look.prediction.skill), Plan.of(look), look, earlier)
        self.archive.note(proposal.id, Snapshot(look.situation, look.prediction, self.clock.now()))
        return proposal

    def _offer(
        self, kind: Kind, plan: Plan | None, look: Look | None, earlier: Proposal | None = None
    ) -> Proposal:
        left_s = earlier.deadline_s - self.clock.steady_s() if earlier else self._lifetime_s
        proposal = Proposal(
            id=self._new_id(),
            kind=kind,
            plan=plan,
            look=look,
            expires_at=self.clock.now() + timedelta(seconds=left_s),
            deadline_s=self.clock.steady_s() + left_s,
        )
        self._apply(machine.offer, proposal)
        return proposal

    def _carry_out(
        self, execution: Execution, looked_s: float, run: Run, look: Look | None
    ) -> None:
        outcome = execution.move(looked_s, self._advance)
        if look:
            self._attempts = look.attempts_after(outcome.state)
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
        # Only now, so that a slow camera cannot make a stopped arm seem to be moving still.
        if look and self.rig.camera and not self.closed:
            self.archive.photograph(run.proposal_id, self.rig.camera)

    def _advance(self, phase: Phase) -> None:
        self._apply(machine.advance, phase)

    def _up_to_date(self, run: Run) -> Run:
        """The machine's word on the latest run wins, so that /runs and /state never disagree."""
        latest = self._state.run
        return latest if latest and latest.id == run.id else run
