"""What only a simulated cell can do."""

from fastapi import APIRouter, Response

from wallgrasp.perception.files import encode_jpeg
from wallgrasp.web.responses import JpegResponse
from wallgrasp.web.service import Served
from wallgrasp.wire.state import CellState, SimScene

router = APIRouter(prefix="/sim", tags=["simulation"])


@router.post("/scene")
def lay_scene(scene: SimScene, service: Served) -> CellState:
    """Lay a new scene and park the tool. Voids any proposal, and leaves the latch as it is."""
    service.cell.lay_scene(scene)
    return service.cell.describe()


@router.get("/view", response_class=JpegResponse)
def view(service: Served) -> Response:
    """The simulated world now, from the side."""
    return JpegResponse(encode_jpeg(service.cell.rig.require_sim().watch()))
