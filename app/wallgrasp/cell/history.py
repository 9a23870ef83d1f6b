"""What outlives the server: every run, and each robot's latch and way out."""

import sqlite3
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from wallgrasp.cell.database import Database
from wallgrasp.cell.errors import NotFoundError
from wallgrasp.geometry.motion import Motion
from wallgrasp.wire.prediction import MotionStep, describe_motion
from wallgrasp.wire.runs import Run, RunState
from wallgrasp.wire.state import Latch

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
)

INTERRUPTED = "The server went down during a run. Check the arm and the object, then reset."
_LAST_NUMBER = 2**63 - 1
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
                "INSERT INTO runs (id, proposal_id, state, run, motion) VALUES (?, ?, ?, ?, ?)",
                (run.id, run.proposal_id, run.state, run.model_dump_json(), steps),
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

    def run(self, run_id: str) -> Run:
        return Run.model_validate_json(self._find(run_id)[1])

    def runs(self, limit: int, before_id: str | None = None) -> list[Run]:
        """Newest first."""
        before = _LAST_NUMBER if before_id is None else self._find(before_id)[0]
        rows = self._database.read(
            "SELECT run FROM runs WHERE number < ? ORDER BY number DESC LIMIT ?", before, limit
        )
        return [Run.model_validate_json(stored) for (stored,) in rows]

    def counts(self) -> dict[RunState, int]:
        counted = dict(self._database.read("SELECT state, count(*) FROM runs GROUP BY state"))
        return {state: counted.get(state, 0) for state in RunState}

    def _find(self, run_id: str) -> tuple[int, str]:
        for number, stored in self._database.read(
            "SELECT number, run FROM runs WHERE id = ?", run_id
        ):
            return number, stored
        raise NotFoundError("There is no such run. GET /runs lists them.")


def _write_latch(connection: sqlite3.Connection, robot: str, latch: Latch | None) -> None:
    connection.execute(
        "REPLACE INTO latches VALUES (?, ?)", (robot, latch and latch.model_dump_json())
    )
