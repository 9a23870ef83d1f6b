"""Asking for a proposal, seeing it, and answering it."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from wallgrasp.cell.errors import NotFoundError
from wallgrasp.cell.proposals import Look, Proposal
from wallgrasp.perception.drawing import draw_heatmap, draw_view
from wallgrasp.perception.files import encode_jpeg, encode_png
from wallgrasp.web.parts import documented, options_in, read_parts
from wallgrasp.web.responses import JpegResponse, PngResponse
from wallgrasp.web.service import Caller, Served, Service
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import describe_motion
from wallgrasp.wire.proposals import ProposedMotion, ProposedPrediction
from wallgrasp.wire.runs import Run

PARTS = ("options",)

router = APIRouter(prefix="/proposals", tags=["proposals"])


async def _options(request: Request) -> Options:
    return options_in(await read_parts(request, PARTS))


@router.post("", status_code=201, openapi_extra=documented(PARTS))
def propose(
    options: Annotated[Options, Depends(_options)], service: Served, response: Response
) -> ProposedPrediction:
    """Look with the cell's camera and offer an action. Voids the proposal before it."""
    answer = _announce(service.cell.propose(options), service)
    response.headers["Location"] = f"/proposals/{answer.id}"
    return answer


@router.post("/recovery", status_code=201)
def propose_recovery(service: Served, response: Response) -> ProposedMotion:
    """Offer a slow way back to park from where a stop or a fault left the tool."""
    return created_motion(service.cell.propose_recovery(), service, response)


@router.post("/{proposal_id}/approve", status_code=202)
def approve(proposal_id: str, service: Served, caller: Caller, response: Response) -> Run:
    """Look again and, if nothing has changed, move. Works once."""
    run = service.cell.approve(proposal_id, caller)
    response.headers["Location"] = f"/runs/{run.id}"
    return run


@router.post("/{proposal_id}/reject")
def reject(proposal_id: str, service: Served) -> ProposedPrediction | None:
    """Void the proposal. A grasp's next alternative is offered under a new id; others give null."""
    alternative = service.cell.reject(proposal_id)
    return _announce(alternative, service) if alternative else None


@router.get("/{proposal_id}")
def read_proposal(proposal_id: str, service: Served) -> ProposedPrediction | ProposedMotion:
    """The proposal, for as long as it stands."""
    proposal = service.cell.proposal(proposal_id)
    return _describe(proposal, service) if proposal.look else _describe_motion(proposal, service)


@router.get("/{proposal_id}/camera", response_class=JpegResponse)
def camera_picture(proposal_id: str, service: Served) -> Response:
    """What the camera saw, with the target and the fingertip's path drawn on it."""
    look = _look(service.cell.proposal(proposal_id))
    return JpegResponse(encode_jpeg(draw_view(look.frame, look.prediction)))


@router.get("/{proposal_id}/heatmaps/{index}", response_class=PngResponse)
def heatmap(proposal_id: str, index: int, service: Served) -> Response:
    """The Q map of `angles_deg[index]` over the height map."""
    look = _look(service.cell.proposal(proposal_id))
    decision = look.decision
    if not 0 <= index < len(decision.q_maps):
        raise NotFoundError(f"This proposal has heatmaps 0 to {len(decision.q_maps) - 1}.")
    picture = draw_heatmap(decision.scene.map.height_m, decision.q_maps, look.prediction, index)
    return PngResponse(encode_png(picture))


def created_motion(proposal: Proposal, service: Service, response: Response) -> ProposedMotion:
    """The answer of any route that calls `Cell.propose_plan`."""
    response.headers["Location"] = f"/proposals/{proposal.id}"
    return _describe_motion(proposal, service)


def _describe_motion(proposal: Proposal, service: Service) -> ProposedMotion:
    offer, plan = proposal.describe(service.cell.clock.steady_s()), proposal.plan
    assert plan, "only a look can come to nothing"
    return ProposedMotion(**dict(offer), reason=plan.reason, motion=describe_motion(plan.motion))


def _look(proposal: Proposal) -> Look:
    if proposal.look is None:
        raise NotFoundError(f"A {proposal.kind} proposal has no prediction.")
    return proposal.look


def _describe(proposal: Proposal, service: Service) -> ProposedPrediction:
    offer = proposal.describe(service.cell.clock.steady_s())
    return ProposedPrediction(**dict(offer), **dict(_look(proposal).prediction))


def _announce(proposal: Proposal, service: Service) -> ProposedPrediction:
    answer = _describe(proposal, service)
    service.metrics.proposals.labels(answer.status).inc()
    return answer
