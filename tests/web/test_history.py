"""The history, through the API and on its page."""

import csv
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.bench import TOKEN
from tests.web.pages import button
from wallgrasp.devices.faults import RobotError

DAY_S = 86_400
ODD_NAME = '=1+1, "Zoë"'


@pytest.fixture
def runs(bench):
    """On three days from 1 January 2030: a grasp of 2 s, a miss of 4 s, and a fault."""
    ended = []
    for name, catches, took_s in (("Ann", True, 2), (ODD_NAME, False, 4), ("Ann", True, 0)):
        bench.robot.catches = catches
        with bench.robot.on_travel.held() as reached:
            run = bench.cell.approve(bench.propose(), name)
            reached()
            bench.time.advance(took_s)
            if not took_s:
                bench.robot.on_travel.raises(RobotError("-2+3 N too much"))
        ended.insert(0, bench.ended(run.id))
        bench.time.advance(DAY_S)
    return ended


@pytest.mark.parametrize(
    ("query", "states"),
    [
        ({}, ["failed", "pushed", "grasped"]),
        ({"state": "pushed"}, ["pushed"]),
        ({"approved_by": "Ann", "kind": "grasp", "robot": "sim"}, ["failed", "grasped"]),
        ({"approved_by": "Ann' OR '1'='1"}, []),
        ({"since": "2030-01-02T00:00:00Z"}, ["failed", "pushed"]),
        ({"until": "2030-01-02T02:00:00+02:00"}, ["grasped"]),
    ],
)
def test_runs_are_filtered(client, runs, query, states):
    assert [run["state"] for run in client.get("/runs", params=query).json()] == states


@pytest.mark.parametrize("query", ["sate=failed", "since=2030-01-02T00:00:00", "state=won"])
def test_a_misspelt_or_ambiguous_filter_is_refused(client, query):
    assert query.split("=")[0] in client.get(f"/runs?{query}").json()["detail"]


def test_a_missed_shovel_counts_against_success_and_a_fault_has_no_cycle(client, runs):
    assert client.get("/runs/summary").json() == {
        "runs": 3,
        "states": {"grasped": 1, "pushed": 1, "failed": 1},
        "success_rate": pytest.approx(1 / 3),
        "cycle_time_s": 3.0,
    }


def test_the_export_has_every_page_and_no_formula(client, runs, monkeypatch):
    monkeypatch.setattr("wallgrasp.cell.history.MAX_PAGE", 2)
    text = client.get("/runs/export.csv").content.decode("utf-8-sig")
    fault, miss, grasp = csv.DictReader(StringIO(text))
    assert (fault["detail"], miss["approved_by"]) == ("'-2+3 N too much", f"'{ODD_NAME}")
    assert (grasp["id"], grasp["duration_s"], grasp["x_m"]) == (runs[2].id, "2.0", "0.205")


def test_a_run_keeps_its_pictures_and_its_prediction(client, runs):
    for name in ("before", "after"):
        picture = client.get(f"/runs/{runs[0].id}/{name}").content
        assert Image.open(BytesIO(picture)).size == (64, 48)
    prediction = client.get(f"/runs/{runs[0].id}/prediction").json()
    assert prediction["action"]["y_m"] == runs[0].action.y_m


def test_the_page_filters_shows_a_run_and_exports(address, page, runs):
    page.goto(f"{address}/history#token={TOKEN}")
    results = page.locator("#runs .result")
    expect(results).to_have_text(["Failed", "Pushed", "Grasped"])
    expect(page.locator("#success")).to_have_text("33%")
    expect(page.locator("#cycle")).to_have_text("3.0 s")

    page.locator("#runs button").nth(1).press("Enter")
    expect(page.locator("#run-facts")).to_contain_text(f"approved by {ODD_NAME}")
    for name in ("before", "after"):
        expect(page.get_by_alt_text(f"The table {name}")).to_have_js_property("naturalWidth", 64)
    with page.expect_download() as snapshot:
        button(page, "Snapshot").click()
    assert "depth.png" in ZipFile(snapshot.value.path()).namelist()

    page.get_by_label("Approved by").fill("Ann")
    expect(results).to_have_text(["Failed", "Grasped"])
    page.get_by_label("Result").select_option("Grasped")
    expect(page.locator("#success")).to_have_text("100%")
    with page.expect_download() as export:
        button(page, "Export CSV").click()
    assert len(Path(export.value.path()).read_text().splitlines()) == 2
    page.get_by_label("From", exact=True).fill("2030-01-03")
    expect(page.locator("#runs")).to_have_text("No runs match.")


def test_the_page_turns_to_older_runs_and_back(address, bench, page):
    for _ in range(51):
        bench.ended(bench.approve().id)
    page.goto(f"{address}/history#token={TOKEN}")
    for name, rows in (("Older", 1), ("Newer", 50)):
        button(page, name).click()
        expect(page.locator("#runs .result")).to_have_count(rows)
        expect(button(page, name)).to_be_disabled()
