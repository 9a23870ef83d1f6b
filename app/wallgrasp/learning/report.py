"""An evaluation's results, for people and for programs."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from rich import box
from rich.markup import escape
from rich.table import Table

from wallgrasp.learning.evaluation import Estimate, Trial, summarise


@dataclass(frozen=True)
class Result:
    suite: str
    policy: str
    trials: Sequence[Trial]


def as_table(results: Sequence[Result]) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
        caption="95% intervals in brackets",
    )
    for heading in (
        "Suite",
        "Policy",
        "Strict %",
        "Lenient %",
        "Actions a grasp",
        "Collided %",
        "Refused",
    ):
        table.add_column(heading, overflow="fold")
    for result in results:
        summary = summarise(result.trials)
        table.add_row(
            f"{result.suite} ({summary.scenes})",
            escape(result.policy),
            _figure(summary.strict, 100, 1),
            _figure(summary.lenient, 100, 1),
            _figure(summary.actions_per_grasp, 1, 2),
            _figure(summary.collided, 100, 1),
            f"{summary.refusals}" + (f", {summary.excused} excused" if summary.excused else ""),
        )
    return table


def as_json(results: Sequence[Result]) -> str:
    return json.dumps(
        [asdict(result) | {"summary": asdict(summarise(result.trials))} for result in results],
        indent=1,
    )


def _figure(estimate: Estimate | None, scale: int, places: int) -> str:
    if estimate is None:
        return "no grasp"
    value, low, high = (f"{scale * number:.{places}f}" for number in asdict(estimate).values())
    return f"{value} ({low}-{high})"
