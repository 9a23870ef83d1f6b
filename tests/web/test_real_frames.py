"""Real sensors' frames through POST /predict. Their licences keep them out of the repository."""

import json
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from scipy.spatial.transform import Rotation
from shapely import LineString, Polygon
from shapely.affinity import rotate

from tests.bench import BEARER
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.rig import Rig
from wallgrasp.geometry.site import Site
from wallgrasp.policy.planner import Planner
from wallgrasp.web.app import create_app

FRAMES = Path(__file__).parents[3] / "shared" / "frames"
CENTRE_M = (0.2, 0.2)
MIN_OVERLAP = 0.5
ALL_ROUND_DEG = [22.5 * step for step in range(16)]

pytestmark = pytest.mark.skipif(not FRAMES.is_dir(), reason="the real frames are not here")


@pytest.fixture(scope="module")
def planner():
    return Planner.load()


def overlap(one, other):
    return one.intersection(other).area / one.union(other).area


def turn_about_the_centre(turn_deg):
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("z", turn_deg, degrees=True).as_matrix()
    turn[:2, 3] = CENTRE_M - turn[:2, :2] @ CENTRE_M
    return turn


@pytest.fixture
def predict(planner, bench, access):
    def predict(name, turn_deg, directions):
        files = {path.stem: path.read_bytes() for path in (FRAMES / name).iterdir()}
        labels = json.loads(files.pop("labels"))["objects"]
        for label in labels:
            label["outline_m"] = rotate(Polygon(label["outline_m"]), turn_deg, CENTRE_M).exterior
        camera = json.loads(files["camera"])
        pose = turn_about_the_centre(turn_deg) @ camera["camera_to_workspace"]
        files["camera"] = json.dumps(camera | {"camera_to_workspace": pose.tolist()}).encode()
        cell = Cell(Rig("none", Site()), planner, bench.history, bench.archive, bench.time.clock)
        client = TestClient(create_app(cell, access), "http://localhost", headers=BEARER)

        options = json.dumps({"apron_m": 0.3} | directions)
        response = client.post("/predict", files=files, data={"options": options})

        assert response.status_code == 200, response.text
        return response.json(), labels

    return predict


@pytest.mark.parametrize(
    ("turn_deg", "directions"),
    [(0, {"angles_deg": ALL_ROUND_DEG}), (0, {}), (90, {}), (180, {}), (270, {})],
)
@pytest.mark.parametrize("name", sorted(path.parent.name for path in FRAMES.glob("*/labels.json")))
def test_flat_objects_are_found_and_nothing_else_is_acted_on(name, turn_deg, directions, predict):
    answer, labels = predict(name, turn_deg, directions)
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


@pytest.mark.parametrize("turn_deg", [0, 90, 180, 270])
def test_the_notebook_is_shovelled_towards_its_wall(turn_deg, predict):
    """The wall runs along the notebook's long side, which faces 167°."""
    action = predict("cleargrasp-123", turn_deg, {"angles_deg": ALL_ROUND_DEG})[0]["action"]
    assert action["expect"] == "grasp"
    assert np.cos(np.radians(action["angle_deg"] - turn_deg - 167)) > np.cos(np.radians(35))
