"""What a request must pass before any route sees it: its host name, its origin and its size."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wallgrasp.cell.archive import MIB
from wallgrasp.web.problems import problem

MAX_UPLOAD_BYTES = 64 * MIB
UPLOADS = ("/predict", "/proposals")
MAX_COMMAND_BYTES = 1 * MIB

RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Gate:
    """Starlette's own host and length checks answer in plain text, so these come before them."""

    def __init__(self, app: ASGIApp, host_names: Collection[str]) -> None:
        self._app = app
        self._host_names = {"localhost", *(name.lower() for name in host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(RESPONSE_HEADERS)
            await send(message)

        limit = MAX_UPLOAD_BYTES if scope["path"] in UPLOADS else MAX_COMMAND_BYTES
        refusal = self._refusal(Headers(scope=scope), limit)
        answer = refusal or RequestBodyLimitMiddleware(self._app, limit)
        await answer(scope, receive, send_with_headers)

    def _refusal(self, headers: Headers, limit: int) -> Response | None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return problem(
                400,
                "This server does not answer to that host name. Add it to allowed_hosts.",
                "foreign-host",
            )
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return problem(403, "Pages of other origins may not call this API.", "foreign-origin")
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > limit:
            return problem(413, f"The body is over this call's limit of {limit // MIB} MiB.")
        return None

    def _is_ours(self, host: str) -> bool:
        """Any address passes: only a name can be rebound from a stranger's server to this one."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._host_names or bool(ip_address(name))
        except ValueError:
            return False
