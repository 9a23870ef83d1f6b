"""Assembles the HTTP application around a Cell."""

from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from wallgrasp.cell.commissioning.guide import Guide
from wallgrasp.cell.controller import Cell
from wallgrasp.web import openapi
from wallgrasp.web.access import Access
from wallgrasp.web.gate import Gate
from wallgrasp.web.lane import Lane
from wallgrasp.web.metrics import Metrics
from wallgrasp.web.problems import answer_errors_with_problems
from wallgrasp.web.routes import (
    calibration,
    entrance,
    pages,
    predict,
    proposals,
    runs,
    sim,
    state,
    zones,
)
from wallgrasp.web.service import Service, signed_in
from wallgrasp.web.viewfinder import Viewfinder

STATIC = Path(__file__).parents[1] / "static"


def create_app(
    cell: Cell, access: Access, host_names: Collection[str] = (), guide: Guide | None = None
) -> FastAPI:
    """`host_names` are the names, besides localhost, by which browsers may reach the server."""
    app = FastAPI(
        title="wallgrasp",
        version=version("wallgrasp"),
        description=openapi.DESCRIPTION,
        openapi_tags=[{"name": name, "description": text} for name, text in openapi.TAGS.items()],
        responses=openapi.ERRORS,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    lanes = Lane(), Lane()
    views = (
        Viewfinder(lambda: cell.rig.require_camera().glance()),
        Viewfinder(lambda: cell.rig.require_sim().watch()),
    )
    app.state.service = Service(cell, access, *lanes, *views, Metrics(cell, lanes), guide)
    app.add_middleware(Gate, host_names=host_names)
    answer_errors_with_problems(app)

    for resource in (state, predict, proposals, runs, zones, calibration, sim):
        app.include_router(resource.router, dependencies=[Depends(signed_in)])
    app.include_router(entrance.router)
    app.include_router(pages.router)
    app.mount("/swagger-ui", StaticFiles(directory=openapi.SWAGGER_UI))
    app.mount("/static", StaticFiles(directory=STATIC))
    openapi.complete(app)
    return app
