"""Watching the cell, stopping it and resetting it."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.sse import EventSourceResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from wallgrasp.perception.files import encode_frame
from wallgrasp.web.responses import JpegResponse, PngResponse
from wallgrasp.web.service import Bearer, Caller, Served, holder
from wallgrasp.wire.state import CellState, Holder

POLL_S = 0.01
HEARTBEAT_S = 1.0

router = APIRouter(tags=["cell"])


@router.post("/stop")
async def stop(service: Served, caller: Caller) -> CellState:
    """Halt the arm, void any proposal or approval, and latch. Not an emergency stop."""
    service.cell.stop(f"Stopped by {caller.name}.")
    service.metrics.stops.inc()
    # asyncio's own threads: the pool that the other routes share may be full.
    await asyncio.to_thread(service.cell.store_latch)
    return service.cell.describe()


@router.post("/reset")
def reset(service: Served) -> CellState:
    """Clear the latch. Moves nothing."""
    service.cell.reset()
    return service.cell.describe()


@router.get("/state")
async def read_state(service: Served) -> CellState:
    """The cell now."""
    return service.cell.describe()


@router.get("/camera", response_class=JpegResponse)
async def camera_view(service: Served) -> Response:
    """What the camera sees now."""
    return JpegResponse(await service.camera_view.jpeg())


@router.get("/camera/depth", response_class=PngResponse)
async def camera_depth(service: Served) -> Response:
    """The camera's depth now, to keep and send later as a poke's `goal_depth`."""
    lane, camera = service.camera_lane, service.cell.rig.require_camera()
    with lane.place():
        return PngResponse(await lane.run(lambda: encode_frame(camera.capture())["depth.png"]))


@router.get("/me")
async def read_caller(caller: Caller) -> Holder:
    """The name and the role of the caller's token."""
    return caller


@router.get("/events", response_class=EventSourceResponse)
async def events(request: Request, service: Served, bearer: Bearer) -> AsyncIterator[CellState]:
    """The state whenever it changes, and at least once a second: silence means a lost link."""
    loop = asyncio.get_running_loop()
    sent, due_s = None, 0.0
    while not service.cell.closed:
        state = service.cell.describe()
        if state != sent or loop.time() >= due_s:
            if holder(request, service.access, bearer) is None:
                return
            yield state
            sent, due_s = state, loop.time() + HEARTBEAT_S
        await asyncio.sleep(POLL_S)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(service: Served) -> Response:
    """For Prometheus."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
