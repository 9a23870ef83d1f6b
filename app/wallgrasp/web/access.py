"""Tokens, and the browser sessions opened with them. Only digests reach the disk."""

import hashlib
import secrets
import unicodedata
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from wallgrasp.cell.clock import Clock
from wallgrasp.cell.database import Database
from wallgrasp.cell.errors import StorageError
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.state import Holder

MIGRATIONS = (
    """
    CREATE TABLE tokens (name TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE);
    CREATE TABLE sessions (digest TEXT PRIMARY KEY, token_digest TEXT NOT NULL, ends REAL NOT NULL)
    """,
    "ALTER TABLE tokens ADD COLUMN role TEXT NOT NULL DEFAULT 'operator'",
)
OPERATOR, VIEWER = ROLES = "operator", "viewer"
"""The first is also the name of the first token, and of one from the environment."""
MAX_NAME_LENGTH = 40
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
        self._last_known: dict[str, tuple[Any, ...]] = {}

    def close(self) -> None:
        self._database.close()

    def adopt_token(self, token: str) -> None:
        """Use a token that the operator chose, in place of the stored one, until the exit."""
        self._given_digest = _digest(token)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM tokens WHERE name = ?", (OPERATOR,))

    def issue_token(self, name: str = OPERATOR, role: str | None = None) -> str:
        """The token that the name had stops working, with its sessions. Its role carries over."""
        name = _checked(name)
        if role not in (*ROLES, None):
            raise InputError(f"there is no role {role!r}; choose {' or '.join(ROLES)}")
        roles = {OPERATOR: OPERATOR} | {holder.name: holder.role for holder in self.holders()}
        token = "wg_" + secrets.token_urlsafe(32)
        with self._database.transaction() as connection:
            row = name, _digest(token), role or roles.get(name, VIEWER)
            connection.execute("REPLACE INTO tokens VALUES (?, ?, ?)", row)
        return token

    def revoke(self, name: str) -> None:
        with self._database.transaction() as connection:
            deleted = connection.execute("DELETE FROM tokens WHERE name = ?", (_checked(name),))
        if not deleted.rowcount:
            raise InputError(
                f"no stored token is named {name!r}; `wallgrasp tokens` lists them. One in "
                "WALLGRASP_TOKEN ends only with its server"
            )

    def holders(self) -> list[Holder]:
        rows = self._database.read("SELECT name, role FROM tokens ORDER BY name")
        return [Holder(name=name, role=role) for name, role in rows]

    def has_operator(self) -> bool:
        return any(holder.role == OPERATOR for holder in self.holders())

    def token_holder(self, token: str) -> Holder | None:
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

    def session_holder(self, session: Session) -> Holder | None:
        row = self._look_up(
            "SELECT token_digest FROM sessions WHERE digest = ? AND ends > ?",
            session.digest,
            self._clock.now().timestamp(),
        )
        return self._holder(row[0]) if row else None

    def _holder(self, digest: str) -> Holder | None:
        if self._given_digest and secrets.compare_digest(digest, self._given_digest):
            return Holder(name=OPERATOR, role=OPERATOR)
        row = self._look_up("SELECT name, role FROM tokens WHERE digest = ?", digest)
        return Holder(name=row[0], role=row[1]) if row else None

    def _look_up(self, query: str, digest: str, *parameters: object) -> tuple[Any, ...] | None:
        try:
            rows = self._database.read(query, digest, *parameters)
        except StorageError:
            if digest not in self._last_known:
                raise
        else:
            if rows:
                self._last_known[digest] = rows[0]
            else:
                self._last_known.pop(digest, None)
        return self._last_known.get(digest)


def _checked(name: str) -> str:
    """Two ways to type one name must not make two people."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise InputError(f"a token's name has 1 to {MAX_NAME_LENGTH} printable characters")
    return name


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
