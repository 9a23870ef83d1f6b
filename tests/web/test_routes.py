import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.request import urlopen

import httpx2
import pytest
from fastapi.testclient import TestClient
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families

from tests.bench import BEARER
from tests.scripted import ACTIONS, PATIENCE_S, bare_table, wait_until
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.rig import Rig
from wallgrasp.devices.faults import CameraError
from wallgrasp.geometry.site import Site
from wallgrasp.perception.files import encode_frame
from wallgrasp.web.app import create_app
from wallgrasp.web.gate import MAX_COMMAND_BYTES, MAX_UPLOAD_BYTES
from wallgrasp.web.lane import MAX_PREDICTIONS

FILES = {name.split(".")[0]: content for name, content in encode_frame(bare_table()).items()}
SKIP_FIRST = json.dumps({"exclude": [{"x_m": 0.205, "y_m": 0.105, "angle_deg": 0}]})
JSON = {"Content-Type": "Application/JSON"}
FORM = "multipart/form-data"
CUT_SHORT = {
    "content": '--b\r\nContent-Disposition: form-data; name="options"\r\n\r\n{"apron_m": 0}\r\n',
    "headers": {"Content-Type": f"{FORM}; boundary=b"},
}


def detail_of(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json().keys() == {"type", "title", "status", "detail"}
    assert response.json()["status"] == status
    return response.json()["detail"]


def test_a_proposal_becomes_a_run_in_the_history(client, bench):
    proposal = client.post("/proposals")
    assert (proposal.status_code, proposal.json()["status"]) == (201, "ok")
    assert client.get(proposal.headers["location"]).json() == proposal.json()

    approval = client.post(f"{proposal.headers['location']}/approve")
    assert (approval.status_code, approval.json()["state"]) == (202, "running")
    bench.ended(approval.json()["id"])
    run = client.get(approval.headers["location"]).json()
    assert (run["state"], run["proposal_id"]) == ("grasped", proposal.json()["id"])
    assert client.get("/runs").json() == [run]
    assert "one approval" in detail_of(client.post(f"{proposal.headers['location']}/approve"), 409)


def test_reject_answers_with_the_first_alternative(client):
    first = client.post("/proposals").json()
    second = client.post(f"/proposals/{first['id']}/reject").json()
    assert second["id"] != first["id"]
    assert second["action"] == first["alternatives"][0]


def test_pictures_and_q_maps_come_when_they_are_asked_for(client):
    proposal = client.post("/proposals")
    assert proposal.json()["pictures"] is None
    for answer in (
        client.get(f"{proposal.headers['location']}?pictures=true"),
        client.post("/predict?pictures=true", files=FILES),
    ):
        pictures = answer.json()["pictures"]
        sizes = [Image.open(urlopen(pictures[name])).size for name in ("camera", "height_map")]
        assert (sizes, pictures["extent_m"]) == ([(64, 48), (800, 800)], pytest.approx([-0.3, 0.7]))


def test_choosing_replaces_the_proposal_only_if_the_choice_is_safe(client, bench):
    first = client.post("/proposals", content=SKIP_FIRST, headers=JSON).headers["location"]
    excluded = {"x_m": 0.205, "y_m": 0.105, "angle_deg": 0}
    assert client.post(f"{first}/choose", json=excluded).status_code == 409
    assert "angles_deg" in detail_of(
        client.post(f"{first}/choose", json=excluded | {"angle_deg": 7}), 422
    )
    chosen = client.post(f"{first}/choose", json=excluded | {"angle_deg": 45}).json()
    assert (chosen["action"]["angle_deg"], bench.camera.on_capture.calls) == (45, 1)
    assert "replaced" in detail_of(client.post(f"{first}/approve"), 409)


def test_the_history_is_paged_newest_first(client, bench):
    ids = [bench.ended(bench.approve().id).id for _ in range(3)]
    assert [run["id"] for run in client.get("/runs?limit=2").json()] == [ids[2], ids[1]]
    assert [run["id"] for run in client.get(f"/runs?before={ids[1]}").json()] == [ids[0]]


def test_stop_latches_and_reset_clears(client):
    assert client.post("/stop").json()["latch"]["detail"] == "Stopped by operator."
    assert client.post("/proposals").json()["type"] == "urn:wallgrasp:problem:latched"
    assert client.post("/reset").json()["mode"] == "idle"


@pytest.mark.parametrize(
    "request_",
    [
        {"files": FILES | {"options": SKIP_FIRST.encode()}},
        {
            "files": {"depth": FILES["depth"]},
            "data": {"camera": FILES["camera"].decode(), "options": SKIP_FIRST},
        },
        {"content": SKIP_FIRST, "headers": JSON},
    ],
)
def test_camera_and_options_come_as_files_fields_or_json(client, request_):
    assert client.post("/predict", **request_).json()["action"]["y_m"] == ACTIONS[1].y_m


def test_an_upload_gets_none_of_the_cells_apron_and_leaves_no_trace(client, bench):
    before = client.get("/state").json()
    client.post("/predict", files=FILES)
    client.post("/predict")
    assert [site.apron_m for site in bench.planner.sites] == [0.0, 0.2]
    assert client.get("/state").json() == before
    assert (client.get("/runs").json(), bench.robot.on_prepare.calls) == ([], 0)


@pytest.mark.parametrize(
    ("call", "request_", "status", "names"),
    [
        ("GET /nowhere", {}, 404, "openapi.json"),
        ("GET /static/nothing.js", {}, 404, "Nothing is served"),
        ("GET /runs/unknown", {}, 404, "no such run"),
        ("POST /proposals/unknown/approve", {}, 404, "no such proposal"),
        ("GET /stop", {}, 405, "method"),
        ("GET /runs?limit=0", {}, 422, "limit"),
        ("POST /sim/scene", {"json": {"suite": "<b>"}}, 422, "'<b>'"),
        ("POST /sim/scene", {"json": {"seed": -1}}, 422, "seed"),
        ("POST /sim/scene", {"json": {"sead": 1}}, 422, "sead"),
        ("POST /sim/scene", {"content": "{", "headers": JSON}, 422, "JSON"),
        ("POST /sim/scene", {"content": r'{"\ud800": 1}', "headers": JSON}, 422, "body"),
        ("POST /sim/scene", {"data": {"suite": "low"}}, 415, "application/json"),
        ("POST /proposals", {"json": {"apron_m": 0.5}}, 422, "apron_m"),
        ("POST /predict", {"json": {"apron_m": True}}, 422, "apron_m cannot be true"),
        ("POST /predict", {"json": {"target_m": [0, False]}}, 422, "target_m cannot be true"),
        ("POST /proposals", {"files": FILES}, 422, "takes options"),
        ("POST /zones", {"content": bytes(MAX_COMMAND_BYTES + 1)}, 413, "1 MiB"),
        ("POST /zones", {"content": [bytes(MAX_COMMAND_BYTES), b"!"]}, 413, "limit"),
        ("POST /predict", {"headers": {"Content-Length": f"{MAX_UPLOAD_BYTES + 1}"}}, 413, "64"),
        ("POST /predict", {"content": FILES["depth"]}, 415, "multipart"),
        ("POST /predict", {"content": "x", "headers": {"Content-Type": FORM}}, 400, "boundary"),
        ("POST /predict", CUT_SHORT, 400, "cut short"),
        ("POST /proposals", CUT_SHORT, 400, "cut short"),
        ("POST /predict", {"files": {"depth": FILES["depth"]}}, 422, "camera is missing"),
        ("POST /predict", {"files": {"color": FILES["color"]}}, 422, "depth is missing"),
        ("POST /predict", {"files": FILES | {"colour": b""}}, 422, "'colour' is not a part"),
        ("POST /predict", {"files": [*FILES.items(), ("depth", b"")]}, 422, "twice"),
        ("POST /predict", {"data": {"depth": "depth.png"}}, 422, "as a file"),
        ("POST /predict", {"files": FILES | {"depth": FILES["color"]}}, 422, "colour picture"),
        ("POST /predict", {"files": FILES | {"camera": b"{}"}}, 422, "depth_scale_m"),
        ("POST /predict", {"files": FILES | {"options": b'{"angle": 0}'}}, 422, "angle"),
    ],
)
def test_a_mistake_gets_a_problem_that_names_it(client, call, request_, status, names):
    assert names in detail_of(client.request(*call.split(), **request_), status)


def test_a_lost_camera_is_a_503(client, bench):
    bench.camera.on_capture.raises(CameraError("Plug the camera in."))
    assert detail_of(client.post("/proposals"), 503) == "Plug the camera in."


def test_without_a_robot_only_uploads_are_answered(bench, access):
    cell = Cell(Rig("none", Site()), bench.planner, bench.history, bench.archive, bench.time.clock)
    client = TestClient(create_app(cell, access), "http://localhost", headers=BEARER)
    assert client.post("/predict", files=FILES).json()["status"] == "ok"
    assert "no camera" in detail_of(client.post("/predict"), 409)
    assert "no robot" in detail_of(client.post("/proposals"), 409)
    assert "not simulated" in detail_of(client.post("/sim/scene", json={}), 409)


def test_metrics_count_what_happened(client, bench):
    bench.ended(bench.approve().id)
    client.post("/predict")
    client.post("/stop")
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
    }
    assert samples["wallgrasp_runs_total", "grasped"] == 1
    assert samples["wallgrasp_predictions_total", "ok"] == 1
    assert (samples["wallgrasp_mode", "latched"], samples["wallgrasp_mode", "idle"]) == (1, 0)


def test_stop_is_answered_while_predictions_and_approvals_are_stuck(client, app, bench):
    approve = f"/proposals/{bench.propose()}/approve"
    with ThreadPoolExecutor(80) as pool, bench.camera.on_capture.held():
        stuck = [pool.submit(client.post, "/predict") for _ in range(MAX_PREDICTIONS)]
        stuck += [pool.submit(client.post, approve) for _ in range(60)]
        wait_until(lambda: app.state.service.camera_lane.occupied == MAX_PREDICTIONS)
        wait_until(lambda: bench.cell.describe().mode == "checking")
        assert "Try again" in detail_of(client.post("/predict"), 429)
        assert client.post("/stop").json()["mode"] == "stopping"
        assert not any(call.done() for call in stuck)
    assert [call.result().status_code for call in stuck] == [200] * MAX_PREDICTIONS + [409] * 60
    assert bench.robot.on_travel.calls == 0


def test_an_upload_is_answered_while_the_cells_camera_hangs(client, app, bench):
    with ThreadPoolExecutor(MAX_PREDICTIONS) as pool, bench.camera.on_capture.held():
        stuck = [pool.submit(client.post, "/predict") for _ in range(MAX_PREDICTIONS)]
        wait_until(lambda: app.state.service.camera_lane.occupied == MAX_PREDICTIONS)
        assert client.post("/predict", files=FILES).status_code == 200
        assert not any(call.done() for call in stuck)


def test_a_stalled_upload_loses_its_place(address, app, monkeypatch):
    monkeypatch.setattr("wallgrasp.web.parts.MAX_UPLOAD_S", 0.05)
    with closing(HTTPConnection(address.removeprefix("http://"), timeout=PATIENCE_S)) as link:
        link.request("POST", "/predict", b"{", BEARER | JSON | {"Content-Length": "100"})
        assert link.getresponse().status == 408
    assert app.state.service.lane.occupied == 0


def test_whoever_was_signed_in_can_stop_after_the_disk_fails(stranger, bench, access):
    token = access.issue_token()
    signed_in = {"Authorization": f"Bearer {token}"}
    assert stranger.get("/state", headers=signed_in).status_code == 200
    access.close()
    bench.history.close()
    assert stranger.post("/stop", headers={"Authorization": "Bearer other"}).status_code == 503
    assert stranger.post("/stop", headers=signed_in).json()["mode"] == "latched"


def test_events_follow_the_state_until_the_token_is_replaced(address, bench, access):
    bearer = {"Authorization": f"Bearer {access.issue_token()}"}
    with (
        httpx2.Client(headers=bearer, timeout=PATIENCE_S, trust_env=False) as client,
        client.stream("GET", f"{address}/events") as stream,
    ):
        modes = (json.loads(line[5:])["mode"] for line in stream.iter_lines() if line)
        assert next(modes) == "idle"
        bench.cell.stop("Stopped.")
        assert "latched" in modes
        access.issue_token()
        assert set(modes) <= {"latched"}
