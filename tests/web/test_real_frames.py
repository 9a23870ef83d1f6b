"""Real sensors' frames through POST /predict. Their licences keep them out of the repository."""

import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from shapely import LineString, Polygon

from tests.bench import BEARER
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.rig import Rig
from wallgrasp.geometry.site import Site
from wallgrasp.policy.planner import Planner
from wallgrasp.web.app import create_app

FRAMES = Path(__file__).parents[3] / "shared" / "frames"
MIN_OVERLAP = 0.5
ALL_ROUND_DEG = list(range(0, 360, 45))

pytestmark = pytest.mark.skipif(not FRAMES.is_dir(), reason="the real frames are not here")


@pytest.fixture(scope="module")
def planner():
    return Planner.load()


def overlap(one, other):
    return one.intersection(other).area / one.union(other).area


@pytest.mark.parametrize("directions", [{}, {"angles_deg": ALL_ROUND_DEG}], ids=["default", "all"])
@pytest.mark.parametrize("name", sorted(path.parent.name for path in FRAMES.glob("*/labels.json")))
def test_flat_objects_are_found_and_nothing_else_is_acted_on(
    name, directions, planner, bench, access
):
    files = {path.stem: path.read_bytes() for path in (FRAMES / name).iterdir()}
    labels = json.loads(files.pop("labels"))["objects"]
    cell = Cell(Rig("none", Site()), planner, bench.history, bench.time.clock)
    client = TestClient(create_app(cell, access), "http://localhost", headers=BEARER)

    options = json.dumps({"apron_m": 0.3} | directions)
    response = client.post("/predict", files=files, data={"options": options})

    assert response.status_code == 200, response.text
    answer = response.json()
    target = Polygon(answer["target"]["outline_m"] if answer["target"] else None)
    found = {
        label["kind"]
        for label in labels
        if overlap(target, Polygon(label["outline_m"])) >= MIN_OVERLAP
    }
    if any(label["kind"] == "flat" for label in labels):
        assert "flat" in found, answer["reason"]
    loaded = [Polygon(label["outline_m"]) for label in labels if label["kind"] == "loaded"]
    for action in filter(None, [answer["action"], *answer["alternatives"]]):
        assert found & {"flat", "either"}, "an action on an object that is not listed as flat"
        slide = LineString([action["start_m"], (action["x_m"], action["y_m"])])
        assert not any(slide.intersects(outline) for outline in loaded)
