"""Reads the named parts of a request, each sent as a file or as a field."""

import json
from collections.abc import Mapping
from typing import Any

from anyio import move_on_after
from fastapi import HTTPException, Request
from python_multipart.multipart import parse_options_header

from wallgrasp.perception.files import read_frame
from wallgrasp.perception.frame import Frame
from wallgrasp.web.examples import CAMERA, OPTIONS
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options

MAX_PARTS = 16
MAX_UPLOAD_S = 30
FORMS = (b"multipart/form-data", b"application/x-www-form-urlencoded")
GOAL = ("goal_depth", "goal_color")
PICTURES = ("depth", "color", *GOAL)
DESCRIPTIONS = {
    "depth": "16-bit PNG, TIFF or .npy. Zero, negatives, 65535, NaN and infinity mean missing.",
    "color": "PNG, JPEG or .npy of the same view.",
    "camera": "JSON, as a field or a file: intrinsics, depth_scale_m, and camera_to_workspace as "
    'a 4 × 4 matrix or "fit".',
    "camera_info": "A ROS camera_info as YAML, in place of the camera's intrinsics.",
    "goal_depth": "For a poke: depth from the same camera, with the object where it is wanted.",
    "goal_color": "The colour that goes with goal_depth.",
    "options": "JSON, as a field or a file: angles_deg, target_m, q_maps, apron_m, and so on.",
}


async def read_parts(request: Request, names: tuple[str, ...]) -> dict[str, bytes]:
    """A JSON body stands for the `options` part. Nothing that was sent is ever ignored."""
    media_type, details = parse_options_header(request.headers.get("content-type"))
    body = await _body(request)
    if media_type.lower() not in FORMS:
        if body and media_type.lower() != b"application/json":
            raise HTTPException(415, "Send multipart/form-data, or options as application/json.")
        return {"options": body} if body else {}
    # The parser drops an unfinished part without a word, and what is left is another question.
    if (boundary := details.get(b"boundary")) and body.rfind(b"--" + boundary + b"--") < 0:
        raise HTTPException(400, "The body was cut short: it lacks its closing boundary.")

    parts: dict[str, bytes] = {}
    async with request.form(max_files=MAX_PARTS, max_fields=MAX_PARTS) as form:
        for name, part in form.multi_items():
            if name not in names:
                raise InputError(f"{name[:40]!r} is not a part; this call takes {', '.join(names)}")
            if name in parts:
                raise InputError(f"{name} was sent twice; send it once")
            if isinstance(part, str) and name in PICTURES:
                raise InputError(f"{name} came as text; send it as a file (curl: -F {name}=@FILE)")
            parts[name] = part.encode() if isinstance(part, str) else await part.read()
    return parts


def has_body(request: Request) -> bool:
    headers = request.headers
    return "transfer-encoding" in headers or headers.get("content-length", "0") != "0"


async def _body(request: Request) -> bytes:
    """A stalled upload must not keep its place in the lane for ever."""
    with move_on_after(MAX_UPLOAD_S):
        return await request.body()
    raise HTTPException(408, f"The body took over {MAX_UPLOAD_S} s to arrive. Send it again.")


def options_in(parts: Mapping[str, bytes]) -> Options:
    return Options.read(parts["options"], "options") if "options" in parts else Options()


def has_frame(parts: Mapping[str, bytes]) -> bool:
    return not parts.keys() <= {"options", *GOAL}


def frame_in(parts: Mapping[str, bytes]) -> Frame | None:
    """The uploaded frame, or None if no part of one was sent."""
    return read_frame(parts) if has_frame(parts) else None


def documented(names: tuple[str, ...]) -> dict[str, Any]:
    """The OpenAPI request body of a route that calls `read_parts`."""
    properties = {
        name: {"type": "string", "description": DESCRIPTIONS[name]}
        | ({"format": "binary"} if name in PICTURES else {})
        for name in names
    }
    for name, example in (("camera", CAMERA), ("options", OPTIONS)):
        properties.get(name, {})["example"] = json.dumps(example)
    form = {"type": "object", "properties": properties, "additionalProperties": False}
    schemas = {
        "multipart/form-data": form,
        "application/json": {"$ref": "#/components/schemas/Options"},
    }
    return {"requestBody": {"content": {kind: {"schema": each} for kind, each in schemas.items()}}}
