"""Runs as CSV that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import batched

from wallgrasp.wire.runs import Run

ACTION = ("x_m", "y_m", "angle_deg", "q", "expect")
COLUMNS = (
    *("id", "started_at", "ended_at", "duration_s", "kind", "state", "phase", "detail"),
    *("approved_by", "robot", "model", "proposal_id", *ACTION),
)
ROWS_A_CHUNK = 200


def as_csv(runs: Iterable[Run]) -> Iterator[str]:
    yield "\ufeff" + _lines([COLUMNS])  # Without the mark, Excel does not read UTF-8.
    for chunk in batched(runs, ROWS_A_CHUNK, strict=False):
        yield _lines(map(_row, chunk))


def _row(run: Run) -> list[object]:
    fields = run.model_dump(mode="json")
    fields |= (fields["action"] or dict.fromkeys(ACTION)) | {"duration_s": run.duration_s}
    return [_inert(fields[column]) for column in COLUMNS]


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
