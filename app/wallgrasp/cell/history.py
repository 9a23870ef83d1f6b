"""What outlives the server: every run, and each robot's latch, way out and zones."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from wallgrasp.cell.database import Database
from wallgrasp.cell.errors import NotFoundError
from wallgrasp.geometry.motion import Motion
from wallgrasp.wire.prediction import MotionStep, describe_motion
from wallgrasp.wire.runs import MAX_PAGE, Run, RunFilter, RunState
from wallgrasp.wire.state import Latch
from wallgrasp.wire.zones import Zone

MIGRATIONS = (
    """
    CREATE TABLE runs (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        proposal_id TEXT NOT NULL UNIQUE,
        state TEXT NOT NULL,
        run TEXT NOT NULL,
        motion TEXT NOT NULL
    );
    CREATE INDEX runs_by_state ON runs (state);
    CREATE TABLE latches (robot TEXT PRIMARY KEY, latch TEXT);
    CREATE TABLE ways_out (robot TEXT PRIMARY KEY, way_out TEXT)
    """,
    # Every index holds all that a filter asks about, so no page has to read the rows that it skips.
    """
    ALTER TABLE runs ADD COLUMN started_s REAL;
    ALTER TABLE runs ADD COLUMN kind TEXT;
    ALTER TABLE runs ADD COLUMN robot TEXT;
    ALTER TABLE runs ADD COLUMN approved_by TEXT;
    UPDATE runs SET
        started_s = (julianday(run ->> 'started_at') - 2440587.5) * 86400,
        kind = run ->> 'kind', robot = run ->> 'robot', approved_by = run ->> 'approved_by';
    DROP INDEX runs_by_state;
    CREATE INDEX runs_by_time ON runs (started_s, number, state, kind, robot, approved_by);
    CREATE INDEX runs_by_state ON runs (state, started_s, number, kind, robot, approved_by);
    CREATE INDEX runs_by_kind ON runs (kind, started_s, number, state, robot, approved_by);
    CREATE INDEX runs_by_robot ON runs (robot, started_s, number, state, kind, approved_by);
    CREATE INDEX runs_by_approver ON runs (approved_by, started_s, number, state, kind, robot);
    CREATE TABLE zones (robot TEXT PRIMARY KEY, zones TEXT NOT NULL)
    """,
)

INTERRUPTED = "The server went down during a run. Check the arm and the object, then reset."
_ZONES = TypeAdapter(list[Zone])
_STEPS = TypeAdapter(list[MotionStep])


class History:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, MIGRATIONS)

    def close(self) -> None:
        self._database.close()

    def recover(self, robot: str, now: datetime) -> Latch | None:
        """Mark the runs that a crash cut off, and return the latch that a robot starts with."""
        for (stored,) in self._database.read(
            "SELECT run FROM runs WHERE state = ?", RunState.RUNNING
        ):
            ending = {"state": RunState.INTERRUPTED, "detail": INTERRUPTED}
            self.end(
                Run.model_validate_json(stored).model_copy(update=ending),
                Latch(cause="interrupted", detail=INTERRUPTED, since=now),
            )
        rows = self._database.read("SELECT latch FROM latches WHERE robot = ?", robot)
        return Latch.model_validate_json(rows[0][0]) if rows and rows[0][0] else None

    def begin(self, run: Run, motion: Motion) -> None:
        """Store an approval and exactly what was approved. It is on the disk when this returns."""
        steps = _STEPS.dump_json(describe_motion(motion), exclude_none=True).decode()
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(run.id, run.proposal_id, run.state, run.model_dump_json(), steps),
                    *(run.started_at.timestamp(), run.kind, run.robot, run.approved_by),
                ),
            )

    def end(self, run: Run, latch: Latch | None) -> None:
        """One transaction, so that no crash can leave a failed run without its latch."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE runs SET state = ?, run = ? WHERE id = ?",
                (run.state, run.model_dump_json(), run.id),
            )
            if latch:
                _write_latch(connection, run.robot, latch)

    def set_latch(self, robot: str, latch: Latch | None) -> None:
        with self._database.transaction() as connection:
            _write_latch(connection, robot, latch)

    def way_out(self, robot: str) -> str | None:
        rows = self._database.read("SELECT way_out FROM ways_out WHERE robot = ?", robot)
        return rows[0][0] if rows else None

    def set_way_out(self, robot: str, way_out: str | None) -> None:
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO ways_out VALUES (?, ?)", (robot, way_out))

    def zones(self, robot: str) -> list[Zone]:
        rows = self._database.read("SELECT zones FROM zones WHERE robot = ?", robot)
        return _ZONES.validate_json(rows[0][0]) if rows else []

    def set_zones(self, robot: str, zones: list[Zone]) -> None:
        with self._database.transaction() as connection:
            stored = _ZONES.dump_json(zones).decode()
            connection.execute("REPLACE INTO zones VALUES (?, ?)", (robot, stored))

    def run(self, run_id: str) -> Run:
        return Run.model_validate_json(self._find(run_id)[2])

    def runs(self, wanted: RunFilter, limit: int, before_id: str | None = None) -> list[Run]:
        """Newest first."""
        tests: dict[str, tuple[object, ...]] = {
            f"{column} = ?": (value,)
            for column in ("state", "kind", "robot", "approved_by")
            if (value := getattr(wanted, column)) is not None
        }
        if wanted.since:
            tests["started_s >= ?"] = (wanted.since.timestamp(),)
        if wanted.until:
            tests["started_s < ?"] = (wanted.until.timestamp(),)
        if before_id is not None:
            tests["(started_s, number) < (?, ?)"] = self._find(before_id)[:2]
        rows = self._database.read(
            f"SELECT run FROM runs WHERE {' AND '.join(tests) or 'true'} "
            "ORDER BY started_s DESC, number DESC LIMIT ?",
            *(value for values in tests.values() for value in values),
            limit,
        )
        return [Run.model_validate_json(stored) for (stored,) in rows]

    def every_run(self, wanted: RunFilter) -> Iterator[Run]:
        """A page at a time, so that neither memory nor the database is held for long."""
        before_id = None
        while page := self.runs(wanted, MAX_PAGE, before_id):
            yield from page
            before_id = page[-1].id

    def counts(self) -> dict[RunState, int]:
        counted = dict(self._database.read("SELECT state, count(*) FROM runs GROUP BY state"))
        return {state: counted.get(state, 0) for state in RunState}

    def _find(self, run_id: str) -> tuple[float, int, str]:
        for started_s, number, stored in self._database.read(
            "SELECT started_s, number, run FROM runs WHERE id = ?", run_id
        ):
            return started_s, number, stored
        raise NotFoundError("There is no such run. GET /runs lists them.")


def _write_latch(connection: sqlite3.Connection, robot: str, latch: Latch | None) -> None:
    connection.execute(
        "REPLACE INTO latches VALUES (?, ?)", (robot, latch and latch.model_dump_json())
    )
