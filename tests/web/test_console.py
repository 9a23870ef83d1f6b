"""The page in real Chromium, against scripted devices."""

from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx2
import pytest
from playwright.sync_api import expect

from tests.bench import TOKEN, serving
from tests.scripted import Hook
from tests.web.pages import button, spot
from wallgrasp.cell.controller import Cell
from wallgrasp.devices.faults import RobotError
from wallgrasp.web.app import create_app


@pytest.fixture
def console(address, page):
    page.goto(f"{address}/#token={TOKEN}")
    expect(button(page, "Approve")).to_be_enabled()
    return page


def test_the_form_refuses_a_wrong_token_and_signing_out_returns_to_it(address, page):
    page.goto(address)
    page.get_by_label("Token").fill("wrong")
    button(page, "Sign in").click()
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    page.get_by_label("Token").fill(TOKEN)
    button(page, "Sign in").click()
    button(page, "Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_reject_shows_the_next_alternative_and_look_again_the_best(console):
    button(console, "Reject").click()
    expect(console.locator("#direction")).to_have_text("90°")
    expect(console.locator("figure.chosen")).to_contain_text("90°")
    button(console, "Reject").click()
    expect(console.locator("#headline")).to_have_text("No safe action")
    expect(button(console, "Approve")).to_be_disabled()
    button(console, "Look again").click()
    expect(console.locator("#direction")).to_have_text("0°")


def test_a_click_chooses_an_object_and_the_episode_follows_it(console, bench):
    bench.robot.catches = False
    approve = button(console, "Approve")
    with console.expect_response("**/choose"):
        console.mouse.click(*spot(console.locator("#heatmaps .chart").first, 0.1, 0.3))
    assert bench.planner.targets_m[-1] == pytest.approx((0.1, 0.3), abs=0.003)

    with console.expect_response("**/proposals"):
        approve.click()
    assert bench.planner.targets_m[-1] == pytest.approx((0.2 + 0.105, 0.2))
    with console.expect_response("**/proposals"):
        button(console, "Look again").click()
    assert bench.planner.targets_m[-1] is None


def test_the_camera_shows_the_path_where_it_sees_it_and_takes_a_click(console, bench):
    # Straight down from 0.7 m above (0.2, 0.2), with a focal length of 60 pixels.
    start = console.locator("#overlay .path").evaluate("path => path.getPointAtLength(0).x")
    assert start == pytest.approx(31.5 - 60 * 0.095 / 0.7, abs=0.01)
    picture = console.locator("#overlay").bounding_box()
    pixel = min(picture["width"] / 64, picture["height"] / 48)
    with console.expect_response("**/choose"):
        console.mouse.click(
            picture["x"] + picture["width"] / 2 + 6 * pixel, picture["y"] + picture["height"] / 2
        )
    assert bench.planner.targets_m[-1] == pytest.approx((0.2 + 0.1 * 0.67, 0.2), abs=0.003)


def test_an_alternative_or_a_cell_becomes_the_proposal_by_keyboard(console):
    button(console, "Choose 10.5, 30.5 cm at 90°").press("Enter")
    expect(console.locator("#point")).to_have_text("10.5, 30.5")
    expect(button(console, "Approve")).to_be_enabled()
    heatmap = console.get_by_label("Q heatmap for pushes at 45°")
    for key in ("Shift+ArrowRight", "ArrowDown"):
        heatmap.press(key)
    expect(console.locator("#heatmaps output").nth(1)).to_have_text("25.5, 19.5 cm · Q 0.00")
    heatmap.press("Enter")
    expect(console.locator("#point")).to_have_text("25.5, 19.5")
    expect(console.locator("figure.chosen")).to_contain_text("45°")
    expect(heatmap).to_be_focused()


def test_a_viewer_sees_the_proposal_and_can_only_stop(address, access, bench, page):
    bench.propose()
    page.goto(f"{address}/#token={access.issue_token('<b>Bea</b>')}")
    expect(page.locator("#headline")).to_have_text("Shovel and grasp")
    expect(page.locator("#caller")).to_have_text("<b>Bea</b>, viewer")
    enabled = page.locator("main button:enabled:visible").all_inner_texts()
    assert enabled == ["Snapshot", "Camera", "From the side"]
    button(page, "Stop").click()
    expect(page.locator("#reason")).to_contain_text("Stopped by <b>Bea</b>.")
    expect(button(page, "Reset")).to_be_disabled()
    access.revoke("<b>Bea</b>")
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_double_click_or_a_held_key_does_not_approve_the_next_proposal(console, bench):
    bench.robot.catches = False
    approve = button(console, "Approve")
    approve.hover()
    console.mouse.down()
    console.mouse.up()
    expect(console.locator("#runs")).to_contain_text("Pushed")
    expect(approve).to_be_enabled()
    console.mouse.down(click_count=2)
    console.mouse.up(click_count=2)

    console.locator("#headline").click()
    console.keyboard.down("Enter")
    approve.focus()
    console.keyboard.down("Enter")  # A second `down` is a repeat.

    expect(approve).to_be_enabled()
    button(console, "Stop").click()
    expect(console.locator("#mode")).to_have_text("Latched")
    assert bench.robot.on_prepare.calls == 1


def test_escape_stops_a_run_and_a_second_page_agrees(console, address, bench):
    second = console.context.new_page()
    second.goto(address)
    with bench.robot.on_travel.held():
        button(console, "Approve").click()
        expect(second.locator("#mode")).to_have_text("Moving")
        expect(second.get_by_label("Progress").locator("[aria-current]")).to_have_text("Approach")
        second.keyboard.press("Escape")
        expect(console.locator("#mode")).to_have_text("Stopping")
    expect(console.locator("#runs")).to_contain_text("Stopped by operator")
    expect(button(console, "Look again")).to_be_disabled()
    button(console, "Reset").click()
    expect(second.locator("#mode")).to_have_text("Ready")


def test_refusals_and_faults_are_shown_as_text(console, bench):
    bench.planner.objection = "<b>a hand</b> is at the wall"
    button(console, "Approve").click()
    expect(console.get_by_role("alert")).to_contain_text("<b>a hand</b> is at the wall")
    bench.planner.objection = None
    bench.robot.on_travel.raises(RobotError("<i>Over-force.</i>"))
    button(console, "New scene").click()
    button(console, "Approve").click()
    expect(console.locator("#reason")).to_contain_text("<i>Over-force.</i>")
    expect(console.locator("#runs")).to_contain_text("<i>Over-force.</i>")


def test_a_page_that_has_lost_the_server_says_so(app, bench, page):
    with serving(app, bench.cell) as address:
        page.goto(f"{address}/#token={TOKEN}")
        expect(button(page, "Approve")).to_be_enabled()
    expect(page.locator("#mode")).to_have_text("No link")
    expect(button(page, "Approve")).to_be_disabled()


def test_a_tablet_shows_stop_and_approve_without_scrolling(console):
    console.set_viewport_size({"width": 820, "height": 1180})
    expect(button(console, "Stop")).to_be_in_viewport(ratio=1)
    expect(button(console, "Approve")).to_be_in_viewport(ratio=1)
    assert console.evaluate("document.documentElement.scrollWidth") <= 820


def test_a_page_on_another_port_can_neither_read_nor_move(console, address, bench):
    cookies = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["Cookie"])
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

    approve = f"{address}/proposals/{bench.cell.describe().proposal.id}/approve"
    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
        Thread(target=neighbour.serve_forever, daemon=True).start()
        console.goto(f"http://127.0.0.1:{neighbour.server_port}")
        neighbour.shutdown()

    call = (
        "([url, how]) => fetch(url, {credentials: 'include', ...how}).then(r => r.text(), () => '')"
    )
    assert console.evaluate("[document.cookie, localStorage.length]") == ["", 0]
    assert console.evaluate(call, [f"{address}/state", {}]) == ""
    console.evaluate(call, [approve, {"method": "POST", "mode": "no-cors"}])
    # The browser did hand the cookie to the neighbour's server. It is of no use there.
    replay = httpx2.post(approve, headers={"Cookie": cookies[0]}, trust_env=False)
    assert replay.status_code == 401
    assert bench.cell.describe().mode == "proposed"

    # Nor can the neighbour show the console in a frame, or a picture from the cell.
    embedded = """([tag, src]) => new Promise((resolve) => {
        const node = Object.assign(document.createElement(tag), {src});
        node.onload = node.onerror = () => resolve(node.naturalWidth ?? 0);
        document.body.append(node);
    })"""
    assert console.evaluate(embedded, ["img", f"{address}/camera"]) == 0
    console.evaluate(embedded, ["iframe", address])
    expect(console.frame_locator("iframe").locator("#console")).to_have_count(0)


def test_a_real_arm_is_named_with_its_troubles_and_cannot_be_asked_to_grasp(bench, access, page):
    absent = Hook()
    absent.raises(RobotError("No arm answers."))
    rig = replace(bench.cell.rig, name="ur", sim=None, probes=(absent,), locked="Calibrate it.")
    cell = Cell(rig, bench.planner, bench.history, bench.archive, bench.time.clock)
    with serving(create_app(cell, access), cell) as address:
        page.goto(f"{address}/#token={TOKEN}")
        expect(page.locator("#robot")).to_have_text("Real arm")
        expect(page).to_have_title("Real arm · wallgrasp")
        expect(page.get_by_label("Troubles")).to_have_text("No arm answers.")
        expect(page.locator("#mode")).to_have_text("Not ready")
        expect(page.locator("#reason")).to_have_text("Calibrate it.")
        expect(button(page, "Look again")).to_be_disabled()
