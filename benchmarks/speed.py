"""Times every interface beside two published networks, in one run.

    python -m benchmarks.speed [--frames FOLDER]

The contenders take turns in short rounds, so that a busy machine slows them all alike.
"""

import argparse
import re
import shutil
import subprocess
import time
import tracemalloc
from collections import defaultdict
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx2
import numpy as np
import torch
from playwright.sync_api import sync_playwright

from benchmarks.ggcnn import GGCNN
from tests.command import WALLGRASP, client_of, served
from wallgrasp.client import Client
from wallgrasp.geometry.site import Site
from wallgrasp.perception.files import encode_frame, load_frame, save_frame
from wallgrasp.policy.networks.paper import PaperNetwork
from wallgrasp.policy.networks.turning import Turns
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.suites import EVALUATION_SEEDS, lay_out
from wallgrasp.wire.options import Options

ROUNDS, ROUND_S, SCENES = 10, 0.3, 20
SITE, TOKEN = Site(apron_m=0.3), "a-token-for-the-benchmark"
USUAL, SMALL, LARGE = (640, 480), (424, 240), (2024, 1518)
PAPER, GG_CNN = "The paper's network alone", "GG-CNN's network alone"
REST = "REST: `/predict`, two PNGs, Q maps"
POKE = {"skill": "poke", "goal": {"shift_m": (-0.05, -0.05), "turn_deg": 30}}
PAINTED = """() => new Promise((resolve) => {
    const heatmaps = document.getElementById("heatmaps");
    const observer = new MutationObserver(async () => {
        observer.disconnect();
        await Promise.all([...heatmaps.querySelectorAll("image")].map((image) => image.decode()));
        requestAnimationFrame(() => setTimeout(resolve));
    });
    observer.observe(heatmaps.querySelector("svg"), {childList: true, subtree: true});
    document.getElementById("look").click();
})"""


def frames(suite="low", size=USUAL, scenes=SCENES):
    layouts = [lay_out(suite or "low", seed) for seed in EVALUATION_SEEDS[:scenes]]
    if suite is None:
        layouts = [Layout((), (), each.camera_to_workspace, noise=each.noise) for each in layouts]
    return [Episode(layout, SITE, size).camera.capture() for layout in layouts]


def networks():
    paper, ggcnn = PaperNetwork().eval(), GGCNN().eval()
    rgbddd, depth = torch.rand(1, 6, 80, 80), torch.rand(1, 1, 300, 300)
    turns = Turns.of(torch.tensor([Options().angles_deg]).deg2rad())
    return {PAPER: lambda: paper.q(rgbddd, turns), GG_CNN: lambda: ggcnn(depth)}


def in_python(usual, large, real):
    planner = Planner.load()

    def deciding(pictures, alternatives=0, **options):
        pictures, options = cycle(pictures), Options(**options)
        return lambda: planner.decide(next(pictures), options, SITE, alternatives=alternatives)

    return {
        "Python: a decision": deciding(usual),
        "… with three alternatives": deciding(usual, alternatives=3),
        "… in 16 directions": deciding(usual, angles_deg=np.arange(16) * 22.5),
        "… at 424 × 240": deciding(frames(size=SMALL)),
        "… at 2024 × 1518": deciding(large),
        "… on an empty table": deciding(frames(None)),
        "… on cluttered tables (`tabletop`)": deciding(frames("tabletop")),
        **({"… on real frames": deciding(real)} if real else {}),
        "… for a poke": deciding(usual, **POKE),
        "… to free a `stuck` object": deciding(frames("stuck"), may_poke=True),
    }


def over_rest(client, usual, large):
    def predicting(pictures, **options):
        asked = {"options": Options(apron_m=0.3, **options).model_dump_json()}
        parts = ({Path(k).stem: v for k, v in encode_frame(each).items()} for each in pictures)
        built = [client.build_request("POST", "/predict", files=p, data=asked) for p in parts]
        requests = cycle(
            httpx2.Request("POST", r.url, headers=r.headers, content=r.read()) for r in built
        )
        return lambda: client.send(next(requests)).raise_for_status()

    return {
        REST: predicting(usual),
        "… at 2024 × 1518 ": predicting(large),
        "… for a poke ": predicting(usual, **POKE),
    }


def through_the_client(cell):
    def running(seed, ending):
        def run():
            assert cell.wait(cell.approve(cell.propose())).state == ending

        return lambda: cell.lay_scene("low", seed), run

    return {
        "Client: an unpaced run that grasps, from proposing to its end": running(12, "grasped"),
        "… that only pushes": running(1_000_002, "pushed"),
    }


def on_the_page(stack, server, cell):
    browser = stack.enter_context(sync_playwright()).chromium.launch(
        executable_path=shutil.which("chromium")
    )
    page = browser.new_page(viewport={"width": 1440, "height": 900})

    page.goto(f"{server.address}/#token={TOKEN}")
    page.locator("#approve:enabled").wait_for()

    def look():
        page.evaluate(PAINTED)

    def change():
        cell.lay_scene("low", 12)
        time.sleep(0.3)

    return {
        "Page: from Look again to painted heatmaps": (lambda: time.sleep(0.5), look),
        "… with a changed scene to render first": (change, look),
    }


def as_commands(folder, frame):
    def running(*arguments):
        return lambda: subprocess.run(
            [*WALLGRASP, *arguments], cwd=folder, capture_output=True, check=True
        )

    def serving():
        with TemporaryDirectory() as data, served(data) as server:
            httpx2.get(f"{server.address}/health", trust_env=False).raise_for_status()
            server.process.kill()

    save_frame(frame, folder / "frame")
    return {
        "Command: `--help`": running("--help"),
        "Command: `predict`": running("predict", "frame"),
        "Command: `serve`, until `/health` answers": serving,
    }


@torch.inference_mode()
def timed(contenders, rounds=ROUNDS):
    """A contender is a call, or one that prepares and one that is timed."""
    times_ms = defaultdict(list)
    for _ in range(rounds):
        for name, calls in contenders.items():
            prepare, call = calls if isinstance(calls, tuple) else (lambda: None, calls)
            time.sleep(0.1)  # The threads of the contender before spin for a while.
            end_s = time.perf_counter() + ROUND_S
            while time.perf_counter() < end_s:
                prepare()
                start_s = time.perf_counter()
                call()
                times_ms[name].append(1000 * (time.perf_counter() - start_s))
    return times_ms


def peak_mb(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=Path, help="a folder of real frames' folders")
    folder = parser.parse_args().frames
    real = (
        [load_frame(each.parent) for each in sorted(folder.glob("*/camera.json"))] if folder else []
    )
    usual, large = frames(), frames(size=LARGE, scenes=5)
    with ExitStack() as stack:
        data = Path(stack.enter_context(TemporaryDirectory()))
        variables = {"WALLGRASP_TOKEN": TOKEN, "WALLGRASP_SIM__SPEED": "unpaced"}
        server = stack.enter_context(served(data, **variables))
        client = stack.enter_context(client_of(server.address, TOKEN))
        cell = stack.enter_context(Client(server.address, TOKEN))
        python, rest = in_python(usual, large, real), over_rest(client, usual, large)
        times_ms = timed(networks() | python | rest | through_the_client(cell))
        tail_ms = np.percentile(timed({REST: rest[REST]}, 40)[REST], (50, 99))
        # Apart, since an open page would follow the others' runs.
        times_ms |= timed(as_commands(data, usual[0]), 5)
        cell.lay_scene("low", 12)
        times_ms |= timed(on_the_page(stack, server, cell), 15)
        resident = re.search(r"\nprocess_resident_memory_bytes (.+)", client.get("/metrics").text)

    paper_ms, ggcnn_ms = median(times_ms[PAPER]), median(times_ms[GG_CNN])
    print("| | Median, ms | Times faster than the paper's | Than GG-CNN's |\n|---|---|---|---|")
    for name, samples in times_ms.items():
        ms = median(samples)
        print(f"| {name.strip()} | {ms:.1f} | {paper_ms / ms:.1f} | {ggcnn_ms / ms:.1f} |")
    print(f"\ntorch {torch.__version__}, {torch.get_num_threads()} threads")
    print(f"/predict alone, median and 99th percentile: {tail_ms.round(1)} ms")
    print(f"The server's resident memory after all this: {float(resident[1]) / 1e6:.0f} MB")
    for name in ("… at 424 × 240", "Python: a decision", "… at 2024 × 1518"):
        print(f"Peak allocated, {name}: {peak_mb(python[name]):.1f} MB")


if __name__ == "__main__":
    main()
