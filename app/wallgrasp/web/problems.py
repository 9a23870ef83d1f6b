"""Turns every error into an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from wallgrasp.cell import errors
from wallgrasp.devices.faults import CameraError, DeviceError
from wallgrasp.wire.errors import InputError, describe_faults
from wallgrasp.wire.problem import Problem

MEDIA_TYPE = "application/problem+json"

KNOWN: dict[type[Exception], tuple[int, str]] = {
    InputError: (422, "bad-input"),
    errors.NotFoundError: (404, "not-found"),
    errors.ConflictError: (409, "conflict"),
    errors.LatchedError: (409, "latched"),
    errors.BusyError: (409, "busy"),
    errors.VoidProposalError: (409, "void-proposal"),
    errors.UnsafeError: (409, "unsafe"),
    errors.NotFittedError: (409, "not-fitted"),
    errors.LockedError: (409, "locked"),
    errors.CameraMovedError: (409, "camera-moved"),
    errors.NotParkedError: (409, "not-parked"),
    CameraError: (503, "camera"),
    DeviceError: (503, "robot"),
    errors.StorageError: (503, "storage"),
}

# The framework raises these with no more than the status's name.
_BARE_DETAILS = {
    404: "Nothing is served at this path. /openapi.json lists the calls.",
    405: "This path does not take this method. The Allow header names one that it takes.",
    413: "The body is over this call's limit. Send a smaller one.",
}


def problem(
    status: int, detail: str, name: str | None = None, headers: Mapping[str, str] | None = None
) -> Response:
    document = Problem(
        type=f"urn:wallgrasp:problem:{name}" if name else "about:blank",
        title=HTTPStatus(status).phrase,
        status=status,
        # A detail may quote the caller, and JSON can spell text that UTF-8 cannot.
        detail=detail.encode(errors="replace").decode(),
    )
    return Response(document.model_dump_json(), status, headers, MEDIA_TYPE)


def answer_errors_with_problems(app: FastAPI) -> None:
    for error_type in (*KNOWN, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(error_type, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        detail = _BARE_DETAILS.get(error.status_code, error.detail)
        return problem(error.status_code, detail, headers=error.headers)
    if isinstance(error, RequestValidationError):
        if isinstance(error.body, bytes):
            return problem(415, "Send the body as JSON, with Content-Type: application/json.")
        error = InputError(describe_faults(error.errors()))
    if isinstance(error, ClientDisconnect):
        return problem(400, "The connection closed before the whole body had arrived.")
    for error_type in type(error).__mro__:
        if error_type in KNOWN:
            status, name = KNOWN[error_type]
            return problem(status, str(error), name)
    return problem(500, "The server hit an internal error. Its log has the cause.")
