"""Films the console through one grasp, for the README: python -m benchmarks.animation"""

import shutil
from io import BytesIO
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.command import client_of, served

TOKEN = "a-token-for-the-animation"
SCENE = {"suite": "clutter", "seed": 1_000_004}
OUT, SIZE = "docs/images/grasp.gif", (1080, 675)
MOVING_MS, STILL_MS = 110, 1800


def film(page):
    """Yields each frame, and how long to show it."""
    headline = page.locator("#headline")
    settled = page.locator("#approve:enabled").or_(page.locator("#headline", has_text="Grasped"))
    while True:
        expect(settled).to_be_visible(timeout=30_000)
        yield page.screenshot(), STILL_MS
        if headline.inner_text() == "Grasped":
            return
        page.locator("#approve").click()
        expect(headline).to_have_text("Moving")
        while headline.inner_text() == "Moving":
            yield page.screenshot(), MOVING_MS


def main():
    with (
        TemporaryDirectory() as data,
        served(data, WALLGRASP_TOKEN=TOKEN, WALLGRASP_SIM__SPEED="1.5") as server,
        client_of(server.address, TOKEN) as client,
        sync_playwright() as playwright,
    ):
        client.post("/sim/scene", json=SCENE)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(f"{server.address}/#token={TOKEN}")
        shots, durations_ms = zip(*film(page), strict=True)
    frames = [
        Image.open(BytesIO(shot)).convert("RGB").resize(SIZE, Image.LANCZOS) for shot in shots
    ]
    # One palette for all, so that what stands still is stored once.
    sample = Image.new("RGB", (SIZE[0], 3 * SIZE[1]))
    for row, frame in enumerate((frames[0], frames[len(frames) // 4], frames[-1])):
        sample.paste(frame, (0, row * SIZE[1]))
    palette = sample.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(OUT, save_all=True, append_images=rest, duration=durations_ms, loop=0)


if __name__ == "__main__":
    main()
