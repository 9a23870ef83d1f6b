"""POST /predict."""

from functools import partial

from fastapi import APIRouter, Request, Response

from wallgrasp.web.parts import documented, frame_in, has_body, has_frame, options_in, read_parts
from wallgrasp.web.service import Served, Service
from wallgrasp.wire.prediction import Prediction

PARTS = ("depth", "color", "camera", "camera_info", "options")

router = APIRouter(tags=["predict"])


@router.post("/predict", response_model=Prediction, openapi_extra=documented(PARTS))
async def predict(request: Request, service: Served) -> Response:
    """What the cell would do with an uploaded frame, or else with its own camera's.

    Never moves the robot, and stores nothing.
    """
    parts: dict[str, bytes] = {}
    if has_body(request):
        with service.lane.place():
            parts = await read_parts(request, PARTS)
    lane = service.lane if has_frame(parts) else service.camera_lane
    with lane.place():
        answer = await lane.run(partial(_predict, service, parts))
    return Response(answer, media_type="application/json")


def _predict(service: Service, parts: dict[str, bytes]) -> str:
    """Returns JSON, so that writing out the Q maps does not occupy the event loop."""
    grasping = service.cell.grasping
    with service.metrics.prediction_seconds.time():
        options, frame = options_in(parts), frame_in(parts)
        if frame is None:
            prediction = grasping.look(options).prediction
        else:
            prediction = grasping.predict_uploaded(frame, options)
    service.metrics.predictions.labels(prediction.status).inc()
    return prediction.model_dump_json()
