from contextlib import closing

import pytest

from wallgrasp.cell.database import Database
from wallgrasp.cell.errors import StorageError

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
