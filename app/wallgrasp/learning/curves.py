"""A training run's learning curves, as a table and a picture."""

import csv
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Point:
    """The run at one moment, with its policy's results on validation scenes."""

    minutes: float = 0
    actions_tried: int = 0
    updates: int = 0
    q_error: float = math.nan
    mark_loss: float = math.nan
    grasp_rate: float = math.nan
    """Of the greedy action in each training state, over about the last hundred."""
    scenes: int = 0
    strict: float = math.nan
    lenient: float = math.nan
    actions_per_grasp: float = math.nan

    @property
    def told(self) -> str:
        return (
            f"{self.actions_tried:,} actions, {self.updates:,} updates, "
            f"error of Q {self.q_error:.3f}, strict success {self.strict:.0%}"
        )


_PANELS = {
    "strict": "Strict success",
    "actions_per_grasp": "Actions a grasp",
    "grasp_rate": "Grasp rate in training",
    "q_error": "Error of Q",
    "mark_loss": "Finder's loss",
}


def write_curves(points: Sequence[Point], folder: Path) -> None:
    with (folder / "curves.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, [field.name for field in fields(Point)])
        table.writeheader()
        table.writerows(asdict(point) for point in points)
    figure = Figure(figsize=(13, 2.6), layout="constrained")
    for index, (name, title) in enumerate(_PANELS.items()):
        axes = figure.add_subplot(1, len(_PANELS), index + 1, title=title, xlabel="minutes")
        axes.plot(
            [point.minutes for point in points], [getattr(point, name) for point in points], ".-"
        )
        axes.grid(alpha=0.3)
    figure.savefig(folder / "curves.png", dpi=100)
