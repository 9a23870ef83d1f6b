"""What needs no token: the health check, and signing in and out."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from wallgrasp.web.access import SESSION_LIFETIME
from wallgrasp.web.service import Served, cookie_name, session_of, unauthorised
from wallgrasp.wire.base import Input
from wallgrasp.wire.prediction import Answer

router = APIRouter(tags=["entrance"])


class Health(Answer):
    status: Literal["ok"]


class SignIn(Input):
    token: Annotated[str, Field(max_length=1024)]


class SignedIn(Answer):
    page_key: str
    """Send it as `X-Wallgrasp-Page-Key`, beside the cookie."""


@router.get("/health")
async def health() -> Health:
    """The server listens only once the model is loaded, so an answer means ready."""
    return Health(status="ok")


@router.post("/session", status_code=201)
def sign_in(body: SignIn, request: Request, response: Response, service: Served) -> SignedIn:
    """Trade a token for a browser's session, so that the page never has to keep the token."""
    session = service.access.open_session(body.token)
    if session is None:
        raise unauthorised("That token is not valid.")
    response.set_cookie(
        cookie_name(request),
        session.cookie,
        max_age=int(SESSION_LIFETIME.total_seconds()),
        secure=request.url.scheme == "https",
        httponly=True,
        samesite="strict",
    )
    return SignedIn(page_key=session.page_key)


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, service: Served) -> None:
    """End a browser's session."""
    service.access.close_session(session_of(request))
    response.delete_cookie(cookie_name(request))
