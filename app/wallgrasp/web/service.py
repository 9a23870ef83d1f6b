"""What routes depend on: the running service, and who is calling.

Every dependency is a coroutine. A plain function would queue for a worker thread, and Stop with it.
"""

from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from wallgrasp.cell.commissioning.guide import Guide
from wallgrasp.cell.controller import Cell
from wallgrasp.web.access import OPERATOR, Access, Session
from wallgrasp.web.lane import Lane
from wallgrasp.web.metrics import Metrics
from wallgrasp.web.viewfinder import Viewfinder
from wallgrasp.wire.state import Holder

PAGE_KEY_HEADER = "X-Wallgrasp-Page-Key"
VIEWERS_COMMANDS = ("/predict", "/stop")


@dataclass(frozen=True)
class Service:
    cell: Cell
    access: Access
    lane: Lane
    camera_lane: Lane
    """For predictions from the cell's own camera, which may hang where an upload cannot."""
    camera_view: Viewfinder
    side_view: Viewfinder
    metrics: Metrics
    guide: Guide | None
    """Only a real or an emulated cell is calibrated."""


async def _service(request: Request) -> Service:
    return cast(Service, request.app.state.service)


Served = Annotated[Service, Depends(_service)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def cookie_name(request: Request) -> str:
    """Ports share a host's cookies, so two cells on one computer need two names."""
    return f"wallgrasp_{request.url.port or 'session'}"


def session_of(request: Request) -> Session:
    return Session(
        request.cookies.get(cookie_name(request), ""), request.headers.get(PAGE_KEY_HEADER, "")
    )


def holder(request: Request, access: Access, bearer: Bearer) -> Holder | None:
    if bearer:
        return access.token_holder(bearer.credentials)
    return access.session_holder(session_of(request))


def unauthorised(detail: str) -> HTTPException:
    return HTTPException(
        401, f"{detail} `wallgrasp token` makes a new one.", {"WWW-Authenticate": "Bearer"}
    )


async def signed_in(request: Request, service: Served, bearer: Bearer) -> Holder:
    """The caller. A viewer is refused all but reading and the few listed commands."""
    caller = holder(request, service.access, bearer)
    if caller is None:
        raise unauthorised("Send a valid token, as 'Authorization: Bearer TOKEN'.")
    harmless = request.method == "GET" or request.scope["route"].path in VIEWERS_COMMANDS
    if not (harmless or caller.role == OPERATOR):
        raise HTTPException(
            403, "A viewer may only look, predict and stop. This takes an operator's token."
        )
    return caller


Caller = Annotated[Holder, Depends(signed_in)]
