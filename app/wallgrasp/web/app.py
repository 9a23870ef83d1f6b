"""Assembles the HTTP application around a Cell."""

from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from wallgrasp.cell.commissioning.guide import Guide
from wallgrasp.cell.controller import Cell
from wallgrasp.web.access import Access
from wallgrasp.web.gate import Gate
from wallgrasp.web.lane import Lane
from wallgrasp.web.metrics import Metrics
from wallgrasp.web.problems import MEDIA_TYPE, answer_errors_with_problems
from wallgrasp.web.routes import calibration, entrance, predict, proposals, runs, sim, state
from wallgrasp.web.service import Service, signed_in
from wallgrasp.wire.problem import Problem

STATIC = Path(__file__).parents[1] / "static"


def create_app(
    cell: Cell, access: Access, host_names: Collection[str] = (), guide: Guide | None = None
) -> FastAPI:
    """`host_names` are the names, besides localhost, by which browsers may reach the server."""
    problem = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    app = FastAPI(
        title="wallgrasp",
        version=version("wallgrasp"),
        responses={"default": {"description": "What went wrong", "content": problem}},
        # FastAPI's own documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    lanes = Lane(), Lane()
    app.state.service = Service(cell, access, *lanes, Metrics(cell, lanes), guide)
    app.add_middleware(Gate, host_names=host_names)
    answer_errors_with_problems(app)

    for resource in (state, predict, proposals, runs, calibration, sim):
        app.include_router(resource.router, dependencies=[Depends(signed_in)])
    app.include_router(entrance.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
