"""What only a simulated cell can do."""

from fastapi import APIRouter, Response

from wallgrasp.web.responses import JpegResponse
from wallgrasp.web.service import Served
from wallgrasp.wire.options import Rearrangement
from wallgrasp.wire.simulation import SimScene, Thing
from wallgrasp.wire.state import CellState

router = APIRouter(prefix="/sim", tags=["simulation"])


@router.post("/scene")
def lay_scene(scene: SimScene, service: Served) -> CellState:
    """Lay a new scene and park the tool. Voids any proposal, and leaves the latch as it is."""
    with service.cell.restaging() as stagehand:
        stagehand.lay(scene)
    return service.cell.describe()


@router.get("/things")
def list_things(service: Served) -> list[Thing]:
    """Where the objects and walls truly are."""
    return service.cell.rig.require_sim().things()


@router.post("/things/{index}/move")
def move_thing(index: int, by: Rearrangement, service: Served) -> list[Thing]:
    """Move one as a hand would, stopping short of what it would hit. Otherwise as a new scene."""
    with service.cell.restaging() as stagehand:
        stagehand.move(index, by.to_displacement())
    return list_things(service)


@router.get("/view", response_class=JpegResponse)
async def side_view(service: Served) -> Response:
    """The simulated world now, from the side."""
    return JpegResponse(await service.side_view.jpeg())
