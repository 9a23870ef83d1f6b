"""Times a decision, from arrays in memory to a guarded action, beside two published networks.

    python -m benchmarks.decision

The contenders take turns in short rounds, so that a busy machine slows them all alike.
"""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import cycle

import torch

from benchmarks.ggcnn import GGCNN
from wallgrasp.geometry.site import Site
from wallgrasp.perception.frame import Frame
from wallgrasp.policy.paper import PaperNetwork
from wallgrasp.policy.planner import Planner
from wallgrasp.policy.turning import Turns
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.suites import EVALUATION_SEEDS, lay_out
from wallgrasp.wire.options import Options

ROUNDS = 10
ROUND_S = 0.4
SCENES = 20
SITE = Site(apron_m=0.3)
PAPER, GG_CNN = "The paper's network alone", "GG-CNN's network alone"


def frames(suite: str, size: tuple[int, int]) -> list[Frame]:
    return [
        Episode(lay_out(suite, seed), SITE, size).camera.capture()
        for seed in EVALUATION_SEEDS[:SCENES]
    ]


def contenders() -> dict[str, Callable[[], object]]:
    planner, paper, ggcnn = Planner.load(), PaperNetwork().eval(), GGCNN().eval()
    rgbddd, depth = torch.rand(1, 6, 80, 80), torch.rand(1, 1, 300, 300)
    turns = Turns.of(torch.tensor([Options().angles_deg]).deg2rad())

    def deciding(
        suite: str, size: tuple[int, int], directions: int = 3, alternatives: int = 0
    ) -> Callable[[], object]:
        pictures = cycle(frames(suite, size))
        options = (
            Options()
            if directions == 3
            else Options(angles_deg=[k * 360 / directions for k in range(directions)])
        )
        return lambda: planner.decide(next(pictures), options, SITE, alternatives=alternatives)

    return {
        PAPER: lambda: paper.q(rgbddd, turns),
        GG_CNN: lambda: ggcnn(depth),
        "Decision: `low`, 640 × 480": deciding("low", (640, 480)),
        "with three alternatives": deciding("low", (640, 480), alternatives=3),
        "with 16 directions": deciding("low", (640, 480), directions=16),
        "at 424 × 240": deciding("low", (424, 240)),
        "at 1920 × 1080": deciding("low", (1920, 1080)),
        "on `tabletop` scenes": deciding("tabletop", (640, 480)),
    }


@torch.inference_mode()
def main() -> None:
    timed, times_ms = contenders(), defaultdict(list)
    for _ in range(ROUNDS):
        for name, call in timed.items():
            call()
            end_s = time.perf_counter() + ROUND_S
            while (start_s := time.perf_counter()) < end_s:
                call()
                times_ms[name].append(1000 * (time.perf_counter() - start_s))
    medians_ms = {name: statistics.median(samples) for name, samples in times_ms.items()}
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads\n")
    print("| | Median, ms | Times faster than the paper's | Than GG-CNN's |\n|---|---|---|---|")
    for name, ms in medians_ms.items():
        print(
            f"| {name} | {ms:.1f} | {medians_ms[PAPER] / ms:.1f} | {medians_ms[GG_CNN] / ms:.1f} |"
        )


if __name__ == "__main__":
    main()
