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
        widths = page.locator("main img").evaluate_all("all => all.map(img => img.naturalWidth)")
        assert len(widths) == 5  # The camera, the simulator and three heatmaps.
        assert all(widths)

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
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Reset").click()
        expect(headline).to_have_text("Not parked")
        page.get_by_role("button", name="Recover").click()
        expect(headline).to_have_text("Recover to park")
        approve.click()
        expect(headline).to_have_text("Parked")
        expect(page.locator("#runs .result")).to_have_text(["Done", "Stopped"])
