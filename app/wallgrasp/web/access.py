"""Tokens, and the browser sessions opened with them. Only digests reach the disk."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from wallgrasp.cell.clock import Clock
from wallgrasp.cell.database import Database
from wallgrasp.cell.errors import StorageError

MIGRATIONS = (
    """
    CREATE TABLE tokens (name TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE);
    CREATE TABLE sessions (digest TEXT PRIMARY KEY, token_digest TEXT NOT NULL, ends REAL NOT NULL)
    """,
)
OPERATOR = "operator"
SESSION_LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Session:
    """Two halves, each useless alone.

    A browser sends a host's cookies to every port on it, so a cookie alone could be replayed by
    any other local server. The page's key lives in storage that only its own origin can read.
    """

    cookie: str
    page_key: str

    @property
    def digest(self) -> str:
        return _digest(f"{self.cookie} {self.page_key}")


class Access:
    """Reads the file on every call, so `wallgrasp token` takes effect in a running server.

    If the file fails, its last answer stands: a broken disk must not take Stop from an operator.
    """

    def __init__(self, path: Path, clock: Clock) -> None:
        self._database = Database(path, MIGRATIONS)
        self._clock = clock
        self._given_digest: str | None = None
        self._last_known: dict[str, str] = {}

    def close(self) -> None:
        self._database.close()

    def adopt_token(self, token: str) -> None:
        """Use a token that the operator chose, in place of the stored one, until the exit."""
        self._given_digest = _digest(token)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM tokens WHERE name = ?", (OPERATOR,))

    def issue_token(self) -> str:
        """Make the operator's token. The one stored before it stops working, with its sessions."""
        token = "wg_" + secrets.token_urlsafe(32)
        with self._database.transaction() as connection:
            connection.execute("REPLACE INTO tokens VALUES (?, ?)", (OPERATOR, _digest(token)))
        return token

    def has_token(self) -> bool:
        return bool(self._given_digest or self._database.read("SELECT 1 FROM tokens LIMIT 1"))

    def token_holder(self, token: str) -> str | None:
        return self._holder(_digest(token))

    def open_session(self, token: str) -> Session | None:
        if self.token_holder(token) is None:
            return None
        session = Session(secrets.token_urlsafe(32), secrets.token_urlsafe(32))
        now = self._clock.now()
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM sessions WHERE ends <= ?", (now.timestamp(),))
            connection.execute(
                "INSERT INTO sessions VALUES (?, ?, ?)",
                (session.digest, _digest(token), (now + SESSION_LIFETIME).timestamp()),
            )
        return session

    def close_session(self, session: Session) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM sessions WHERE digest = ?", (session.digest,))

    def session_holder(self, session: Session) -> str | None:
        token_digest = self._look_up(
            "SELECT token_digest FROM sessions WHERE digest = ? AND ends > ?",
            session.digest,
            self._clock.now().timestamp(),
        )
        return token_digest and self._holder(token_digest)

    def _holder(self, digest: str) -> str | None:
        if self._given_digest and secrets.compare_digest(digest, self._given_digest):
            return OPERATOR
        return self._look_up("SELECT name FROM tokens WHERE digest = ?", digest)

    def _look_up(self, query: str, digest: str, *parameters: object) -> str | None:
        try:
            rows = self._database.read(query, digest, *parameters)
        except StorageError:
            if digest not in self._last_known:
                raise
        else:
            if rows:
                self._last_known[digest] = rows[0][0]
            else:
                self._last_known.pop(digest, None)
        return self._last_known.get(digest)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
