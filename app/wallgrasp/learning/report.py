"""An evaluation's results, for people and for programs."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

from rich import box
from rich.markup import escape
from rich.table import Table

from wallgrasp.learning.evaluation import Estimate, Trial, summarise
from wallgrasp.learning.poke import evaluation as poking

type Results[Each] = Sequence[tuple[str, str, Sequence[Each]]]
"""A suite, a policy, and how each scene went."""


def as_table(results: Results[Trial]) -> Table:
    table = _table(("Strict %", "Lenient %", "Actions a grasp", "Collided %", "Refused"))
    for suite, policy, trials in results:
        summary = summarise(trials)
        table.add_row(
            f"{suite} ({summary.scenes})",
            escape(policy),
            _figure(summary.strict, 100, 1),
            _figure(summary.lenient, 100, 1),
            _figure(summary.actions_per_grasp, 1, 2),
            _figure(summary.collided, 100, 1),
            f"{summary.refusals}" + (f", {summary.excused} excused" if summary.excused else ""),
        )
    return table


def goals_table(results: Results[poking.Job]) -> Table:
    table = _table(("Reached %", "Pokes", "Median miss", "Collisions"))
    for suite, policy, jobs in results:
        summary = poking.summarise(jobs)
        table.add_row(
            f"{suite} ({summary.goals})",
            policy,
            _figure(summary.reached, 100, 1),
            f"{summary.pokes:.1f}",
            f"{1000 * summary.distance_m:.0f} mm, {summary.turn_deg:.0f}°",
            str(summary.collisions),
        )
    return table


def as_json[Each](results: Results[Each], sum_up: Callable[[Sequence[Each]], Any]) -> str:
    listed = [
        {"suite": suite, "policy": policy, "trials": trials, "summary": sum_up(trials)}
        for suite, policy, trials in results
    ]
    return json.dumps(listed, indent=1, default=asdict)


def _table(headings: Iterable[str]) -> Table:
    caption = "95% intervals in brackets"
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, caption=caption)
    for heading in ("Suite", "Policy", *headings):
        table.add_column(heading, overflow="fold")
    return table


def _figure(estimate: Estimate | None, scale: int, places: int) -> str:
    if estimate is None:
        return "no grasp"
    value, low, high = (f"{scale * number:.{places}f}" for number in asdict(estimate).values())
    return f"{value} ({low}-{high})"
