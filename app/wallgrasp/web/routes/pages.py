"""The pages. They hold no data, and so need no token."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates

from wallgrasp.perception.drawing import scale_colors

PAGES = {
    "/": "console",
    "/history": "history",
    "/frames": "frames",
    "/commissioning": "commissioning",
    "/docs": "docs",
}
LEGEND_STOPS = 64

router = APIRouter(include_in_schema=False)
templates = Jinja2Templates(Path(__file__).parents[1] / "templates")


async def _page(request: Request) -> Response:
    page = request.scope["route"].name
    context = {"page": page, "scale": scale_colors(LEGEND_STOPS)}
    return templates.TemplateResponse(request, f"{page}.html", context)


for path, name in PAGES.items():
    router.add_api_route(path, _page, name=name)
