"""The calibration page in real Chromium, rehearsing in the emulated cell."""

import re

import pytest
from playwright.sync_api import expect

from tests.bench import TOKEN, serving
from tests.emulated import needs_hardware_libraries
from tests.rehearsing import camera_error, devices, hardware, service_on  # noqa: F401


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, *names):
    for name in names:
        button(page, name).click()


def teach(page, *names):
    for name in names:
        press(page, f"Guide the arm: {name}", f"Record: {name}")


@pytest.fixture
def service(hardware, page, tmp_path):  # noqa: F811
    with service_on(hardware, tmp_path) as service, serving(service.app, service.cell) as address:
        page.goto(f"{address}/commissioning#token={TOKEN}")
        yield service
        page.close()


@needs_hardware_libraries
def test_the_guided_steps_recover_an_unknown_camera_pose(service, page):
    emulator, before = service.cell.rig.sim.emulator, service.ask("GET", "/calibration")["saved"]
    with page.expect_download() as download:
        press(page, "Sheets to print")
    assert download.value.path().read_bytes().startswith(b"%PDF")
    press(page, "Begin", "Set payload", "Activate gripper", "Approve", "Next")
    assert camera_error(before, emulator)[0] > 0.05

    teach(page, "Touch 1")
    press(page, *(f"Record: Touch {number}" for number in range(2, 6)))
    expect(page.locator("#refusal")).to_contain_text("too alike")
    expect(button(page, "Next")).to_be_disabled()
    teach(page, *(f"Touch {number}" for number in range(2, 6)))
    press(page, "Next")
    teach(page, *(f"Corner {number}" for number in range(1, 5)))
    page.reload()  # It resumes at the step that is due.
    press(page, "Lay the board")
    teach(page, *(f"Corner {letter}" for letter in "ABCD"))
    press(page, "Next")
    teach(page, "Drop-off", "Park")
    press(page, "Next", "Take the picture", "Next")
    expect(page.locator("#overlay")).to_be_visible()
    page.get_by_role("checkbox").check()
    press(page, "Confirm apron", "Next")
    expect(page.locator("#all-figures")).to_contain_text("Camera's position")
    assert service.ask("GET", "/calibration")["saved"] == before
    press(page, "Save calibration")
    expect(page.locator("#test-standing")).to_contain_text("until a touch test")

    off_m, off_deg = camera_error(service.ask("GET", "/calibration")["saved"], emulator)
    assert off_m < 0.002
    assert off_deg < 0.3

    # On a tablet the picture does not fill its element, which a click has to allow for.
    page.set_viewport_size({"width": 820, "height": 1180})
    picture = page.locator("#camera.aiming[data-path$=view]")
    box = picture.bounding_box()
    with page.expect_request("**/proposals/touch-test") as asked:
        picture.click(
            position={"x": (box["width"] + box["height"] / 3) / 2, "y": box["height"] / 2}
        )
    assert asked.value.post_data_json == pytest.approx({"right": 0.625, "down": 0.5}, abs=0.004)
    expect(button(page, "Approve")).to_be_in_viewport(ratio=1)
    assert button(page, "Stop").bounding_box()["y"] < 20
    assert page.evaluate("document.documentElement.scrollWidth") <= 820
    press(page, "Approve")
    expect(page.locator("#true-miss")).to_contain_text(re.compile(r"is 0\.\d mm to one side"))

    press(page, "Yes, pass", "Go to park", "Approve")
    expect(page.locator("#test-standing")).to_have_text(re.compile(r"The cell may grasp\.$"))
    press(page, "Bump the camera", "Test the picture's middle")
    expect(page.get_by_role("alert")).to_contain_text("The camera or a marker has moved")


@needs_hardware_libraries
def test_escape_stops_from_the_calibration_page_and_voids_its_motion(service, page):
    page.get_by_role("button", name="Touch test").click()
    press(page, "Test the picture's middle")
    expect(button(page, "Approve")).to_be_enabled()
    page.keyboard.press("Escape")
    expect(page.locator("#headline")).to_have_text("Stopped")
    expect(button(page, "Approve")).to_be_hidden()
    press(page, "Reset")
    expect(page.locator("#mode")).to_have_text("Ready")


def test_a_cell_with_no_arm_says_how_to_rehearse(address, page):
    page.goto(f"{address}/commissioning#token={TOKEN}")
    expect(page.get_by_role("alert")).to_contain_text("--robot emulated")
