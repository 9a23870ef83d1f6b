"""The paper's comparison: DQN and KI-DQN learn on `tall`, and play `low` with no mask or guard.

    python -m benchmarks.paper [--minutes 3] [--scenes 50]

It prints the paper's Table I, and draws the learning curves and the heatmaps. The two methods
train side by side, so that they get the same time from the same machine. Runs resume.
"""

import argparse
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from matplotlib.figure import Figure

from wallgrasp.geometry.grid import MAP_GRID, WORKSPACE_M
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG
from wallgrasp.learning.evaluation import Conditions, Summary, play_all, summarise
from wallgrasp.perception.heightmap import survey
from wallgrasp.policy.networks.dense import DenseNetwork
from wallgrasp.policy.networks.weights import load_weights
from wallgrasp.policy.view import view_of
from wallgrasp.sim.cell import simulated_site
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.suites import EVALUATION_SEEDS, lay_out

METHODS = {"DQN": "dqn", "KI-DQN": "ki-dqn"}
SEEDS = (0, 1, 2)
EXTENT_CM = (0, 100 * WORKSPACE_M) * 2

type Runs = dict[str, list[Path]]
"""Each method's folders, one a seed."""


def train(runs: Runs, minutes: float) -> None:
    command = [Path(sys.executable).with_name("wallgrasp"), "train", "--minutes", str(minutes)]
    command += ["--network", "compact", "--suite", "tall", "--batch-size", "8", "--workers", "1"]
    for seed in SEEDS:
        pair = [
            subprocess.Popen(
                [*command, "--method", method, "--seed", str(seed), "--out", runs[name][seed]],
                stdout=sys.stderr,
            )
            for name, method in METHODS.items()
        ]
        if any([process.wait() for process in pair]):  # noqa: C419 - both must end.
            sys.exit("a training run failed")


def tested(policy: str | Path, scenes: int) -> Summary:
    return summarise(play_all(policy, "low", EVALUATION_SEEDS[:scenes], Conditions(guarded=False)))


def print_table(runs: Runs, scenes: int) -> None:
    policies = {name: [run / "kidqn.safetensors" for run in runs[name]] for name in runs}
    print("| Method | Lenient % | Each seed | Strict % | Actions tried | Updates |")
    print("|---" * 6 + "|")
    with Parallel(-1) as pool:
        done = iter(
            pool(delayed(tested)(each, scenes) for each in [*np.ravel([*policies.values()])])
        )
    for name in runs:
        summaries = [next(done) for _ in SEEDS]
        lenient = [100 * summary.lenient.value for summary in summaries]
        strict = [100 * summary.strict.value for summary in summaries]
        ends = [curves(run)[-1] for run in runs[name]]
        print(
            f"| {name} | {spread(lenient)} | {', '.join(f'{each:.0f}' for each in lenient)} "
            f"| {spread(strict)} | {np.mean([end['actions_tried'] for end in ends]):,.0f} "
            f"| {np.mean([end['updates'] for end in ends]):,.0f} |"
        )
    random = tested("random", scenes)
    lenient, strict = 100 * random.lenient.value, 100 * random.strict.value
    print(f"| Random on the object | {lenient:.0f} | | {strict:.0f} | | |")


def spread(values: list[float]) -> str:
    return f"{np.mean(values):.0f} ± {np.std(values, ddof=1):.0f}"


def curves(run: Path) -> np.ndarray:
    return np.genfromtxt(run / "curves.csv", delimiter=",", names=True)


def draw_curves(runs: Runs, path: Path) -> None:
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(runs), sharey=True), runs, strict=True):
        for seed, run in enumerate(runs[name]):
            points = curves(run)
            axes.plot(points["minutes"], 100 * points["grasp_rate"], ".-", label=f"seed {seed}")
        axes.set(title=name, xlabel="minutes", ylabel="greedy actions that grasp, %")
        axes.label_outer()
        axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=100)


def draw_heatmaps(runs: Runs, path: Path) -> None:
    """Each method's first seed on the first test scene, with the true object outlined."""
    episode = Episode(lay_out("low", EVALUATION_SEEDS[0]), simulated_site())
    chart = survey(episode.camera.capture(), episode.site)
    height_m, outline_cm = (
        chart.height_m[MAP_GRID.window(WORKSPACE_M)],
        100 * episode.outlines_m()[0],
    )
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    for (scene, *panels), name in zip(figure.subplots(len(runs), 4), runs, strict=True):
        network = load_weights(runs[name][0] / "kidqn.safetensors")
        assert isinstance(network, DenseNetwork)
        q_maps = network.q_maps(view_of(chart), [*map(math.radians, DEFAULT_ANGLES_DEG)])
        scene.imshow(height_m, "gray", origin="lower", extent=EXTENT_CM)
        scene.set(title="Height", ylabel=name, xticks=[], yticks=[])
        for axes, angle_deg, q in zip(panels, DEFAULT_ANGLES_DEG, q_maps, strict=True):
            shown = axes.imshow(q, origin="lower", extent=EXTENT_CM, vmin=0, vmax=q_maps.max())
            axes.fill(*outline_cm.T, fill=False, edgecolor="white", linewidth=0.8)
            axes.set(title=f"Q at {angle_deg:g}°", xticks=[], yticks=[])
        figure.colorbar(shown, ax=panels)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3, help="for each run")
    parser.add_argument("--scenes", type=int, default=50)
    parser.add_argument("--out", type=Path, default=Path("runs/comparison"))
    asked = parser.parse_args()

    runs = {
        name: [asked.out / f"{method}-{seed}" for seed in SEEDS] for name, method in METHODS.items()
    }
    train(runs, asked.minutes)
    print_table(runs, asked.scenes)
    draw_curves(runs, asked.out / "paper-curves.png")
    draw_heatmaps(runs, asked.out / "paper-heatmaps.png")


if __name__ == "__main__":
    main()
