"""Asking for a proposal, seeing it, and answering it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from wallgrasp.cell.proposals import Proposal
from wallgrasp.perception.files import read_goal
from wallgrasp.web.parts import GOAL, documented, options_in, read_parts
from wallgrasp.web.pictures import WithPictures, illustrated
from wallgrasp.web.responses import ZipResponse, attachment
from wallgrasp.web.service import Caller, Served, Service
from wallgrasp.wire.options import Pick
from wallgrasp.wire.prediction import describe_motion
from wallgrasp.wire.proposals import ProposedMotion, ProposedPrediction
from wallgrasp.wire.runs import Run

PARTS = ("options", *GOAL)

router = APIRouter(prefix="/proposals", tags=["proposals"])


async def _parts(request: Request) -> dict[str, bytes]:
    return await read_parts(request, PARTS)


@router.post("", status_code=201, openapi_extra=documented(PARTS))
def propose(
    parts: Annotated[dict[str, bytes], Depends(_parts)], service: Served, response: Response
) -> ProposedPrediction:
    """Look with the cell's camera and offer an action. Voids the proposal before it."""
    return _created(service.cell.propose(options_in(parts), read_goal(parts)), service, response)


@router.post("/recovery", status_code=201)
def propose_recovery(service: Served, response: Response) -> ProposedMotion:
    """Offer a slow way back to park from where a stop or a fault left the tool."""
    return created_motion(service.cell.propose_recovery(), service, response)


@router.post("/{proposal_id}/approve", status_code=202)
def approve(proposal_id: str, service: Served, caller: Caller, response: Response) -> Run:
    """Look again and, if nothing has changed, move. Works once."""
    run = service.cell.approve(proposal_id, caller.name)
    response.headers["Location"] = f"/runs/{run.id}"
    return run


@router.post("/{proposal_id}/reject")
def reject(proposal_id: str, service: Served) -> ProposedPrediction | None:
    """Void the proposal. The next best grasp or poke is offered anew; other kinds give null."""
    alternative = service.cell.reject(proposal_id)
    return _announce(alternative, service) if alternative else None


@router.post("/{proposal_id}/choose", status_code=201)
def choose(proposal_id: str, pick: Pick, service: Served, response: Response) -> ProposedPrediction:
    """Offer this action or object instead. If the guard objects: 409, and nothing changes."""
    return _created(service.cell.choose(proposal_id, pick), service, response)


@router.get("/{proposal_id}")
def read_proposal(
    proposal_id: str, service: Served, pictures: WithPictures = False
) -> ProposedPrediction | ProposedMotion:
    """The proposal, for as long as it stands."""
    proposal = service.cell.proposal(proposal_id)
    if proposal.look is None:
        return _describe_motion(proposal, service)
    return _describe(proposal, service, pictures=pictures)


@router.get("/{proposal_id}/snapshot", response_class=ZipResponse)
def download_snapshot(proposal_id: str, service: Served) -> Response:
    """A zip for `wallgrasp predict`, of one of the last 16 proposals or of one that has run."""
    packed = service.cell.archive.snapshot(proposal_id)
    return ZipResponse(packed, headers=attachment("wallgrasp-snapshot.zip"))


def created_motion(proposal: Proposal, service: Service, response: Response) -> ProposedMotion:
    """The answer of any route that calls `Cell.propose_plan`."""
    response.headers["Location"] = f"/proposals/{proposal.id}"
    return _describe_motion(proposal, service)


def _describe_motion(proposal: Proposal, service: Service) -> ProposedMotion:
    offer, plan = proposal.describe(service.cell.clock.steady_s()), proposal.plan
    assert plan, "only a look can come to nothing"
    return ProposedMotion(**dict(offer), reason=plan.reason, motion=describe_motion(plan.motion))


def _describe(proposal: Proposal, service: Service, *, pictures: bool) -> ProposedPrediction:
    offer, look = proposal.describe(service.cell.clock.steady_s()), proposal.look
    assert look
    prediction = illustrated(look) if pictures else look.prediction
    return ProposedPrediction.model_construct(**dict(offer), **dict(prediction))


def _created(proposal: Proposal, service: Service, response: Response) -> ProposedPrediction:
    response.headers["Location"] = f"/proposals/{proposal.id}"
    return _announce(proposal, service)


def _announce(proposal: Proposal, service: Service) -> ProposedPrediction:
    answer = _describe(proposal, service, pictures=False)
    service.metrics.proposals.labels(answer.status).inc()
    return answer
