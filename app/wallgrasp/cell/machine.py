"""The cell's one state machine. Each function returns the next State, or raises and changes none.

    idle ⇄ proposed ─accept→ checking ─start→ running ─finish→ idle
                             checking ─refuse→ idle    running ─finish with a fault→ latched
    idle, proposed ─stop→ latched ─reset→ idle
    checking, running ─stop→ stopping ─refuse, finish→ latched

Only `accept` leads towards motion, and it uses up the proposal.
"""

from dataclasses import dataclass, replace
from threading import Event

from wallgrasp.cell.errors import (
    BusyError,
    ConflictError,
    LatchedError,
    NotFoundError,
    VoidProposalError,
)
from wallgrasp.cell.proposals import Proposal
from wallgrasp.geometry.motion import Phase
from wallgrasp.wire.runs import Run, RunState
from wallgrasp.wire.state import Latch, Mode

FATES_REMEMBERED = 256
ACTIVE = frozenset({Mode.CHECKING, Mode.RUNNING, Mode.STOPPING})


@dataclass(frozen=True, eq=False)
class State:
    mode: Mode
    latch: Latch | None = None
    proposal: Proposal | None = None
    run: Run | None = None
    """The run in progress, or else the last one."""
    halt: Event | None = None
    """Stops the accepted approval. Each has its own, never cleared, so no reset can revive it."""
    stops: int = 0
    fates: tuple[tuple[str, str], ...] = ()
    """Recent proposals' ids, each with what became of it."""


def initial(latch: Latch | None) -> State:
    return State(Mode.LATCHED if latch else Mode.IDLE, latch)


def require_still(state: State) -> None:
    if state.mode in ACTIVE:
        raise BusyError(f"The cell is {state.mode}. Wait until the arm is still.")


def require_ready(state: State) -> None:
    if state.latch:
        raise LatchedError(f"The cell is latched until an operator resets it. {state.latch.detail}")
    require_still(state)


def standing(state: State, proposal_id: str, now_s: float) -> Proposal:
    """The proposal with this id, if it is the one that stands now."""
    if state.proposal and state.proposal.id == proposal_id:
        if not state.proposal.expired(now_s):
            return state.proposal
        fate: str | None = "has expired"
    else:
        fate = dict(state.fates).get(proposal_id)
    if fate is None:
        raise NotFoundError("There is no such proposal. Ask for a new one.")
    raise VoidProposalError(f"This proposal {fate}. Ask for a new one.")


def withdraw(state: State, fate: str) -> State:
    if state.proposal is None:
        return state
    fates = (*state.fates, (state.proposal.id, fate))[-FATES_REMEMBERED:]
    return replace(state, mode=Mode.IDLE, proposal=None, fates=fates)


def expire(state: State, now_s: float) -> State:
    expired = state.proposal and state.proposal.expired(now_s)
    return withdraw(state, "has expired") if expired else state


def offer(state: State, proposal: Proposal) -> State:
    require_ready(state)
    state = withdraw(state, "was replaced by a newer one")
    return replace(state, mode=Mode.PROPOSED if proposal.plan else Mode.IDLE, proposal=proposal)


def accept(state: State, proposal_id: str, now_s: float, halt: Event) -> State:
    standing(state, proposal_id, now_s)
    if state.mode is not Mode.PROPOSED:
        raise VoidProposalError("This proposal has no action to approve. Its reason says why.")
    return replace(withdraw(state, "has had its one approval"), mode=Mode.CHECKING, halt=halt)


def refuse(state: State) -> State:
    return _at_rest(state)


def start(state: State, run: Run) -> State:
    """A stop that came while the run was being stored still holds: the run begins as stopping."""
    if state.mode is Mode.STOPPING:
        return replace(state, run=run.model_copy(update={"state": RunState.STOPPING}))
    return replace(state, mode=Mode.RUNNING, run=run)


def advance(state: State, phase: Phase) -> State:
    return replace(state, run=state.run and state.run.model_copy(update={"phase": phase}))


def finish(state: State, run: Run, fault: Latch | None) -> State:
    return _at_rest(replace(state, run=run, latch=fault or state.latch))


def stop(state: State, latch: Latch) -> State:
    """Never refused. An earlier latch keeps its text, which may name a fault."""
    run = state.run
    if run and state.mode is Mode.RUNNING:
        run = run.model_copy(update={"state": RunState.STOPPING})
    return replace(
        withdraw(state, "was voided by a stop"),
        mode=Mode.STOPPING if state.mode in ACTIVE else Mode.LATCHED,
        latch=state.latch or latch,
        run=run,
        stops=state.stops + 1,
    )


def reset(state: State, stops_seen: int) -> State:
    """`stops_seen` is the count when the reset was asked for: it cannot clear a later stop."""
    require_still(state)
    if state.stops != stops_seen:
        raise ConflictError("The cell was stopped again after this reset was sent. Reset again.")
    return replace(state, mode=Mode.IDLE, latch=None) if state.latch else state


def _at_rest(state: State) -> State:
    return replace(state, mode=Mode.LATCHED if state.latch else Mode.IDLE, halt=None)
