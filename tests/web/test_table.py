"""The plan of the table and the page for files, with the real command, weights and simulator."""

import json
import subprocess
from base64 import b64encode

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.bench import TOKEN
from tests.command import WALLGRASP, client_of, served
from tests.web.pages import button, drag, spot
from wallgrasp.perception.files import encode_frame
from wallgrasp.sim.cell import SimCell, simulated_site

SCENE = {"suite": "low", "seed": 1_000_012}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with served(tmp_path_factory.mktemp("data"), WALLGRASP_TOKEN=TOKEN) as server:
        yield server


@pytest.fixture
def api(server):
    with client_of(server.address, TOKEN) as client:
        client.post("/sim/scene", json=SCENE)
        yield client
        for zone in client.get("/zones").json():
            client.delete(f"/zones/{zone['id']}")


@pytest.fixture
def console(server, api, page):
    page.goto(f"{server.address}/#token={TOKEN}")
    expect(button(page, "Approve")).to_be_enabled()
    return page


def outline_m(api, index):
    return np.array(api.get("/sim/things").json()[index]["outline_m"])


def looked_again(page):
    return page.expect_response("**/proposals/*?pictures=true")


def test_a_dragged_object_is_proposed_for_where_it_is_dropped(console, api):
    plan, before_m = console.get_by_label("The table from above"), outline_m(api, 0)
    middle_m = before_m.mean(axis=0)
    with looked_again(console) as answer:
        drag(console, spot(plan, *middle_m), spot(plan, *middle_m - (0.04, 0.08)))
    assert outline_m(api, 0) == pytest.approx(before_m - (0.04, 0.08), abs=0.003)
    seen_m = np.array(answer.value.json()["target"]["outline_m"])
    assert seen_m.min(axis=0) == pytest.approx(outline_m(api, 0).min(axis=0), abs=0.015)


def test_a_wall_slides_by_keyboard_and_turns_by_its_handle(console, api):
    wall, before_m = console.get_by_label("Wall 2"), outline_m(api, 1)
    with looked_again(console):
        wall.press("Shift+ArrowUp")
    slid_m = outline_m(api, 1)
    assert slid_m == pytest.approx(before_m + np.array([0, 0.05]), abs=1e-4)

    expect(button(console, "New scene")).to_be_enabled()
    box, plan = wall.locator(".handle").bounding_box(), console.get_by_label("The table from above")
    handle = complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    middle = complex(*spot(plan, *slid_m.mean(axis=0)))
    to = middle + (handle - middle) * np.exp(-1j * np.radians(10))  # The screen's y points down.
    with looked_again(console):
        drag(console, (handle.real, handle.imag), (to.real, to.imag))
    was, now = ((each[2] - each[1]) @ (1, 1j) for each in (slid_m, outline_m(api, 1)))
    assert np.angle(now / was, deg=True) == pytest.approx(10, abs=1.5)


def test_a_suite_is_chosen(console, api):
    console.get_by_label("Suite").select_option("tall")
    with looked_again(console):
        button(console, "New scene").click()
    assert api.get("/state").json()["simulation"]["scene"]["suite"] == "tall"


def test_a_drawn_keep_out_zone_stops_the_grasp_until_it_is_deleted(console):
    plan = console.get_by_label("The table from above")
    button(console, "+ Keep-out").click()
    for corner_m in [(0.0, 0.1), (0.35, 0.1), (0.35, 0.42), (0.0, 0.42)]:
        console.mouse.click(*spot(plan, *corner_m))
    console.get_by_label("Name").fill("<i>rig</i>")
    button(console, "Save").click()
    expect(console.locator("#headline")).to_have_text("No safe action")
    expect(console.locator("#candidates li").first).to_contain_text("a keep-out zone")

    button(console, "Keep-out zone “<i>rig</i>”").press("Enter")
    button(console, "Delete").click()
    expect(button(console, "Approve")).to_be_enabled()


def test_a_fixture_drawn_by_keyboard_is_the_only_wall(console, api):
    button(console, "+ Fixture").click()
    for keys in ("RRRRDDDD", "R", "UUUUUUUU", "L"):
        for key in keys:
            name = {"R": "Right", "L": "Left", "U": "Up", "D": "Down"}[key]
            console.keyboard.press(f"Shift+Arrow{name}")
        console.keyboard.press("Enter")
    console.get_by_label("Name").fill("rail")
    console.get_by_label("Height, mm").fill("25")
    with looked_again(console) as answer:
        console.keyboard.press("Enter")
    (zone,) = api.get("/zones").json()
    assert (zone["outline_m"][0], zone["height_m"]) == ([0.405, 0.005], 0.025)
    assert "wall at" not in answer.value.json()["reason"]


def test_a_cell_that_the_guard_refuses_leaves_the_proposal_standing(console, api):
    standing, far_side_m = api.get("/state").json()["proposal"]["id"], outline_m(api, 0).mean(0)
    heatmap = console.get_by_label("Q heatmap for pushes at 0°")
    console.mouse.click(*spot(heatmap, far_side_m[0] + 0.055, far_side_m[1]))
    expect(console.get_by_role("alert")).to_contain_text("The guard refuses that action")
    assert api.get("/state").json()["proposal"]["id"] == standing


def test_a_downloaded_snapshot_replays_to_the_same_answer(console, api, tmp_path):
    with looked_again(console):
        button(console, "Reject").click()
    expect(button(console, "Approve")).to_be_enabled()
    with console.expect_download() as download:
        button(console, "Snapshot").click()
    download.value.save_as(tmp_path / "snapshot.zip")
    command = [*WALLGRASP, "predict", "snapshot.zip"]
    replay = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    proposed = api.get(f"/proposals/{api.get('/state').json()['proposal']['id']}").json()
    for key in ("action", "alternatives", "rejected", "target", "reason"):
        assert json.loads(replay.stdout)[key] == proposed[key]
    assert "The same answer" in replay.stderr


def test_dropped_files_are_predicted_on_and_a_mistake_is_named(server, page):
    def drop(files):
        page.evaluate(
            """(files) => {
                const dataTransfer = new DataTransfer();
                for (const [name, text] of Object.entries(files)) {
                    dataTransfer.items.add(new File([Uint8Array.fromBase64(text)], name));
                }
                dispatchEvent(new DragEvent("drop", {dataTransfer}));
            }""",
            {name: b64encode(content).decode() for name, content in files.items()},
        )

    sim = SimCell(simulated_site(), None)
    sim.lay_scene(**SCENE)
    files = encode_frame(sim.camera.capture())
    page.goto(f"{server.address}/frames#token={TOKEN}")
    expect(page.locator("#mode")).not_to_be_empty()
    page.get_by_label("Clear apron").fill("30")
    drop(files)
    expect(page.locator("#headline")).to_have_text("Shovel and grasp")
    expect(page.locator("#heatmaps .heat")).to_have_count(3)
    drop({"depth.png": files["color.png"]})
    expect(page.get_by_role("alert")).to_contain_text("is it the colour picture")
    expect(page.locator("#headline")).to_be_hidden()
