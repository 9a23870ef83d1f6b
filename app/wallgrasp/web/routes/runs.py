"""The history."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from wallgrasp.cell.snapshots import Snapshot
from wallgrasp.perception.drawing import photograph
from wallgrasp.perception.files import encode_jpeg
from wallgrasp.web.export import as_csv
from wallgrasp.web.responses import CsvResponse, JpegResponse, attachment
from wallgrasp.web.service import Served, Service
from wallgrasp.wire.prediction import Prediction
from wallgrasp.wire.runs import SUMMARISED, Run, RunFilter, RunPage, RunSummary

router = APIRouter(prefix="/runs", tags=["runs"])


@router.get("")
def list_runs(service: Served, page: Annotated[RunPage, Query()]) -> list[Run]:
    """Runs, newest first."""
    return service.cell.runs(page)


@router.get("/summary")
def summarise_runs(service: Served, wanted: Annotated[RunFilter, Query()]) -> RunSummary:
    """The success rate and cycle time of the newest 1,000 runs that match."""
    return RunSummary.of(service.cell.history.runs(wanted, SUMMARISED))


@router.get("/export.csv", response_class=CsvResponse)
def export_runs(service: Served, wanted: Annotated[RunFilter, Query()]) -> Response:
    """Every run that matches, newest first."""
    rows = as_csv(service.cell.history.every_run(wanted))
    return CsvResponse(rows, headers=attachment("wallgrasp-runs.csv"))


@router.get("/{run_id}")
def read_run(run_id: str, service: Served) -> Run:
    """One run, as it is now."""
    return service.cell.run(run_id)


@router.get("/{run_id}/prediction")
def read_run_prediction(run_id: str, service: Served) -> Prediction:
    """The Prediction that was approved, for as long as its snapshot is kept."""
    return _snapshot(run_id, service).prediction


@router.get("/{run_id}/before", response_class=JpegResponse)
def picture_before(run_id: str, service: Served) -> Response:
    """The camera's picture that the proposal rested on."""
    frame = _snapshot(run_id, service).situation.frame
    return JpegResponse(encode_jpeg(photograph(frame.depth, frame.color)))


@router.get("/{run_id}/after", response_class=JpegResponse)
def picture_after(run_id: str, service: Served) -> Response:
    """The camera's picture just after the run ended."""
    return JpegResponse(service.cell.picture_after(run_id))


def _snapshot(run_id: str, service: Service) -> Snapshot:
    cell = service.cell
    return Snapshot.unzipped(cell.archive.snapshot(cell.run(run_id).proposal_id))
