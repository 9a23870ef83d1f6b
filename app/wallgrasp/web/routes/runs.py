"""The history."""

from typing import Annotated

from fastapi import APIRouter, Query

from wallgrasp.web.service import Served
from wallgrasp.wire.runs import Run

MAX_PAGE = 500

router = APIRouter(prefix="/runs", tags=["runs"])


@router.get("")
def list_runs(
    service: Served,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 50,
    before: Annotated[str | None, Query(description="The last id of the page before.")] = None,
) -> list[Run]:
    """Runs, newest first."""
    return service.cell.runs(limit, before)


@router.get("/{run_id}")
def read_run(run_id: str, service: Served) -> Run:
    return service.cell.run(run_id)
