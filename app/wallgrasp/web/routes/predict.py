"""POST /predict."""

from functools import partial

from fastapi import APIRouter, Request, Response

from wallgrasp.cell.looking import Look, Situation
from wallgrasp.geometry.site import Site
from wallgrasp.perception.files import read_goal
from wallgrasp.web.parts import (
    GOAL,
    documented,
    frame_in,
    has_body,
    has_frame,
    options_in,
    read_parts,
)
from wallgrasp.web.pictures import WithPictures, illustrated
from wallgrasp.web.service import Served, Service
from wallgrasp.wire.prediction import Prediction

PARTS = ("depth", "color", "camera", "camera_info", *GOAL, "options")

router = APIRouter(tags=["predict"])


@router.post("/predict", response_model=Prediction, openapi_extra=documented(PARTS))
async def predict(request: Request, service: Served, pictures: WithPictures = False) -> Response:
    """What the cell would do with an uploaded frame, or else with its own camera's.

    Never moves the robot, and stores nothing.
    """
    parts: dict[str, bytes] = {}
    if has_body(request):
        with service.lane.place():
            parts = await read_parts(request, PARTS)
    lane = service.lane if has_frame(parts) else service.camera_lane
    with lane.place():
        answer = await lane.run(partial(_predict, service, parts, pictures))
    return Response(answer, media_type="application/json")


def _predict(service: Service, parts: dict[str, bytes], pictures: bool) -> str:
    """Returns JSON, so that writing out the Q maps does not occupy the event loop."""
    cell = service.cell
    with service.metrics.prediction_seconds.time():
        options, frame, goal = options_in(parts), frame_in(parts), read_goal(parts)
        if frame is None:
            look = cell.look(options, goal)
        else:
            # The frame may show any table, so the cell's apron, zones and arm do not apply.
            site = Site(cell.rig.site.tool, cell.rig.site.pace)
            look = Look(cell.planner, Situation(frame, options, site, goal=goal))
        prediction = illustrated(look) if pictures else look.prediction
    service.metrics.predictions.labels(prediction.status).inc()
    return prediction.model_dump_json()
