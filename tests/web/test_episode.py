"""The whole product: the real command, the shipped weights, MuJoCo and Chromium."""

import re

from playwright.sync_api import expect

from tests.command import served

MAX_ACTIONS = 15


def test_an_operator_signs_in_approves_until_the_box_is_grasped_and_finds_the_run(tmp_path, page):
    with served(tmp_path, WALLGRASP_SIM__SPEED="10") as server:
        page.goto(re.search(r"http://\S+#token=\S+", server.greeting)[0])
        expect(page).to_have_url(f"{server.address}/")
        approve = page.get_by_role("button", name="Approve")
        expect(approve).to_be_enabled()
        expect(page.locator("#heatmaps .heat")).to_have_count(3)
        expect(page.locator("#camera")).to_have_js_property("naturalWidth", 512)
        for mark in ("target", "wall", "path", "footprint"):
            expect(page.locator(f"#overlay .{mark}")).to_have_count(1)

        results = page.locator("#runs .result")
        for actions in range(1, MAX_ACTIONS + 1):
            approve.click()
            expect(results).to_have_count(actions)
            expect(results.first).not_to_have_text("Running")
            if results.first.inner_text() != "Pushed":
                break
        expect(page.locator("#headline")).to_have_text("Grasped")

        page.reload()
        expect(results).to_have_text(["Grasped"] + ["Pushed"] * (actions - 1))
        expect(page.locator("#headline")).to_have_text("Nothing to pick")


def test_after_a_stop_the_operator_resets_and_approves_a_recovery(tmp_path, page):
    with served(tmp_path, WALLGRASP_SIM__SPEED="1") as server:
        page.goto(re.search(r"http://\S+#token=\S+", server.greeting)[0])
        approve, headline = page.get_by_role("button", name="Approve"), page.locator("#headline")
        approve.click()
        expect(page.locator("#reason")).to_have_text("Flying to the landing point.")
        expect(page.get_by_alt_text("from the side")).to_be_visible()
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Reset").click()
        expect(headline).to_have_text("Not parked")
        page.get_by_role("button", name="Recover").click()
        expect(headline).to_have_text("Recover to park")
        approve.click()
        expect(headline).to_have_text("Parked")
        expect(page.locator("#runs .result")).to_have_text(["Done", "Stopped"])
