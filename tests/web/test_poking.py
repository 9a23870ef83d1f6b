"""Pokes through the page and through the real drivers, with the real command."""

import math
from importlib.util import find_spec

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.bench import TOKEN
from tests.command import client_of, ended, served
from tests.scripted import wait_until
from tests.web.pages import button, drag, spot
from wallgrasp.perception.matching import match

SCENE = {"suite": "low", "seed": 1_000_012}
MAX_ACTIONS = 15


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with served(folder, WALLGRASP_TOKEN=TOKEN, WALLGRASP_SIM__SPEED="unpaced") as server:
        yield server


@pytest.fixture
def api(server):
    with client_of(server.address, TOKEN) as client:
        client.post("/sim/scene", json=SCENE)
        yield client


@pytest.fixture
def console(server, api, page):
    page.goto(f"{server.address}/#token={TOKEN}")
    button(page, "Poke to a goal").click()
    expect(page.locator("#headline")).to_have_text("At the goal")
    return page


def outline_m(api):
    return np.array(api.get("/sim/things").json()[0]["outline_m"])


def approve_until(page, headline):
    """Gives the headline of each proposal approved."""
    approved = []
    settled = page.locator("#approve:enabled").or_(page.locator("#headline", has_text=headline))
    for _ in range(2 * MAX_ACTIONS):
        expect(settled).to_be_visible()
        if (shown := page.locator("#headline").inner_text()) == headline:
            return approved
        with page.expect_response("**/approve") as answer:
            button(page, "Approve").click()
        if answer.value.ok:
            approved.append(shown)
        else:  # The second look was unlucky in its noise.
            expect(page.get_by_role("alert")).to_contain_text("Look again.")
            button(page, "Look again").click()
    pytest.fail(f"never came to {headline}")


def test_a_dragged_and_turned_goal_is_reached(console, api):
    plan, goal = (
        console.get_by_label("The table from above"),
        console.get_by_label("Goal", exact=True),
    )
    start_m = outline_m(api)
    middle_m = start_m.mean(axis=0)
    drag(console, spot(plan, *middle_m), spot(plan, *middle_m - (0, 0.09)))
    expect(button(console, "Approve")).to_be_enabled()
    with console.expect_response("**/proposals/*?pictures=true"):
        console.locator(".draggable.goal").press("[")
    expect(goal.first).to_be_visible()
    expect(console.locator("#storyboard .expected")).to_have_count(1)

    assert set(approve_until(console, "At the goal")) == {"Poke towards the goal"}
    x_m, y_m, turn_rad = match(start_m, outline_m(api)).displacement
    assert math.dist((x_m, y_m), (0, -0.09)) < 0.015
    assert math.degrees(turn_rad) == pytest.approx(15, abs=10)
    assert api.get("/runs?limit=1").json()[0]["kind"] == "poke"


def test_a_saved_picture_is_a_goal(console, api):
    start_m = outline_m(api)
    with console.expect_download() as saved:
        button(console, "Save a picture").click()
    with console.expect_response("**/proposals/*?pictures=true"):
        console.get_by_label("Object 1").press("Shift+ArrowDown")
    expect(button(console, "Use a saved one")).to_be_enabled()
    console.get_by_label("Goal picture").set_input_files(saved.value.path())
    expect(console.locator("#headline")).to_have_text("Poke towards the goal")
    approve_until(console, "At the goal")
    assert match(start_m, outline_m(api)).displacement.distance_m < 0.015


def test_the_page_offers_to_free_a_stuck_object_where_predict_offers_nothing(server, api, page):
    api.post("/sim/scene", json={"suite": "stuck", "seed": 1_000_001})
    assert api.post("/predict").json()["action"] is None
    page.goto(f"{server.address}/#token={TOKEN}")
    approved = approve_until(page, "Grasped")
    assert (approved[0], approved[-1]) == ("Poke it free", "Shovel and grasp")


@pytest.mark.skipif(not find_spec("pyrealsense2"), reason="needs the hardware libraries")
def test_a_poke_runs_through_the_emulated_arm(tmp_path):
    variables = {"WALLGRASP_ROBOT": "emulated", "WALLGRASP_SIM__SPEED": "unpaced"}
    with (
        served(tmp_path, WALLGRASP_TOKEN=TOKEN, **variables) as server,
        client_of(server.address, TOKEN) as api,
    ):
        api.post("/sim/scene", json=SCENE)
        start_m = outline_m(api)

        def approval():
            proposal = api.post(
                "/proposals", json={"skill": "poke", "goal": {"shift_m": [-0.04, 0]}}
            )
            assert proposal.json()["action"]["tcp_pose"], proposal.text[:500]
            answer = api.post(f"{proposal.headers['location']}/approve")
            return None if "Look again." in answer.text else answer

        run = ended(api, wait_until(approval).headers["location"])
        assert (run["kind"], run["state"], run["detail"]) == ("poke", "pushed", None)
        assert match(start_m, outline_m(api)).displacement.x_m == pytest.approx(-0.04, abs=0.02)
