from contextlib import closing
from datetime import timedelta

import pytest

from wallgrasp.cell.database import Database
from wallgrasp.cell.errors import StorageError
from wallgrasp.cell.history import MIGRATIONS, History
from wallgrasp.web.examples import EXAMPLES
from wallgrasp.wire.runs import Run, RunFilter

FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')"
SECOND = "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3"


def test_an_older_file_is_brought_up_to_date_with_its_rows(tmp_path):
    Database(tmp_path / "db", [FIRST]).close()
    with closing(Database(tmp_path / "db", [FIRST, SECOND])) as database:
        assert database.read("SELECT * FROM notes") == [("kept", 3)]


def test_a_newer_file_is_refused(tmp_path):
    Database(tmp_path / "db", [FIRST, SECOND]).close()
    with pytest.raises(StorageError, match="has format 2"):
        Database(tmp_path / "db", [FIRST])


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "db").write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="db: file is not a database"):
        Database(tmp_path / "db", [FIRST])


def test_a_read_does_not_wait_for_an_open_write(tmp_path):
    with closing(Database(tmp_path / "db", [FIRST])) as database, database.transaction() as write:
        write.execute("DELETE FROM notes")
        assert database.read("SELECT text FROM notes") == [("kept",)]


def test_a_history_of_format_1_opens_whole_and_can_be_filtered(tmp_path):
    run = Run.model_validate(EXAMPLES["Run"] | {"state": "grasped"})
    with closing(Database(tmp_path / "db", MIGRATIONS[:1])) as old, old.transaction() as connection:
        row = run.id, run.proposal_id, run.state, run.model_dump_json()
        connection.execute("INSERT INTO runs VALUES (1, ?, ?, ?, ?, '[]')", row)
    second = timedelta(seconds=1)
    around = {"since": run.started_at - second, "until": run.started_at + second}
    wanted = RunFilter(kind="grasp", robot="sim", approved_by="operator", **around)
    with closing(History(tmp_path / "db")) as history:
        assert history.runs(wanted, 10) == [run]
