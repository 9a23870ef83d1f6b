"""A versioned SQLite file whose commits survive a power cut."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from wallgrasp.cell.errors import StorageError


class Database:
    """Safe to share between threads. A read never waits for a write."""

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        """`migrations[n]` is the script that takes the file from version n to n + 1."""
        self._path = path
        self._writing, self._reading = Lock(), Lock()
        with self._naming_failures():
            self._writer = sqlite3.connect(path, check_same_thread=False)
            self._migrate(migrations)
            self._reader = sqlite3.connect(path, check_same_thread=False)

    def read(self, query: str, *parameters: object) -> list[Any]:
        with self._reading, self._naming_failures():
            return self._reader.execute(query, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._writing, self._naming_failures(), self._writer:
            yield self._writer

    def close(self) -> None:
        with self._writing, self._reading:
            self._reader.close()
            self._writer.close()

    def _migrate(self, migrations: Sequence[str]) -> None:
        (version,) = self._writer.execute("PRAGMA user_version").fetchone()
        if version > len(migrations):
            raise StorageError(
                f"{self._path} has format {version} and this wallgrasp reads up to "
                f"{len(migrations)}. Upgrade wallgrasp, or use another data directory."
            )
        self._writer.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        for reached, script in enumerate(migrations[version:], start=version + 1):
            self._writer.executescript(f"BEGIN; {script}; PRAGMA user_version = {reached}; COMMIT;")

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StorageError(
                f"Cannot use {self._path}: {error}. Check the disk and the data directory."
            ) from error
