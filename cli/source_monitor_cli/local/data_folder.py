"""What local mode keeps on disk: the rows, the bucket's objects and the tokens."""

import base64
import json
import os
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from source_monitor_cli.local.errors import LocalModeError

FORMAT_VERSION = 1
Row = dict[str, Any]

_SCHEMA = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS rows (tbl TEXT, key TEXT, row TEXT NOT NULL, PRIMARY KEY (tbl, key));
CREATE TABLE IF NOT EXISTS objects (key TEXT PRIMARY KEY, stored_at REAL NOT NULL, headers TEXT NOT NULL, body BLOB);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class DataFolder:
    """A data folder, locked for this process. The caller must make one call at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(path / "data.sqlite3", timeout=0.5, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise LocalModeError(f"Cannot use {path} as the data folder: {error}") from error
        try:
            self._prepare()
        except LocalModeError:
            self.close()
            raise

    def _prepare(self) -> None:
        try:
            # SQLite's own lock marks the folder as in use, and ends with the process however that ends.
            self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            self._database.execute("PRAGMA journal_mode = WAL")
            self._database.execute("PRAGMA synchronous = NORMAL")
            if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise LocalModeError(f"The data in {self.path} is from a newer Source Monitor; upgrade to open it.")
            self._database.executescript(_SCHEMA)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise LocalModeError(
                    f"The data folder {self.path} is in use by another source-monitor; stop it or choose --data."
                ) from error
            raise LocalModeError(f"Cannot open the data in {self.path}: {error}") from error

    def close(self) -> None:
        self._database.close()

    def token(self, name: str) -> str:
        """A token that is made once and then kept, readable by its owner alone."""
        file = self.path / name
        if kept := file.exists() and file.read_text("utf-8-sig").strip():
            return kept
        token = secrets.token_hex(24)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as opened:
            opened.write(token + "\n")
        return token

    def rows(self, table: str) -> Iterator[Row]:
        for (text,) in self._database.execute("SELECT row FROM rows WHERE tbl = ?", (table,)):
            yield json.loads(text, object_hook=_decode_bytes)

    def save_rows(self, changes: Iterable[tuple[str, object, Row | None]]) -> None:
        """Stores (table, key, row) changes, all or none. A row of None deletes the key."""
        with self._database:
            for table, key, row in changes:
                if row is None:
                    self._database.execute("DELETE FROM rows WHERE tbl = ? AND key = ?", (table, _encode(key)))
                else:
                    self._database.execute("REPLACE INTO rows VALUES (?, ?, ?)", (table, _encode(key), _encode(row)))

    def objects(self) -> Iterator[tuple[str, float, dict[str, str], bytes]]:
        for key, stored_at, headers, body in self._database.execute("SELECT * FROM objects"):
            yield key, stored_at, json.loads(headers), body

    def save_object(self, key: str, headers: dict[str, str], body: bytes) -> None:
        with self._database:
            self._database.execute(
                "REPLACE INTO objects VALUES (?, ?, ?, ?)", (key, time.time(), _encode(headers), body)
            )

    def delete_object(self, key: str) -> None:
        with self._database:
            self._database.execute("DELETE FROM objects WHERE key = ?", (key,))


def _encode(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda raw: {"$base64": base64.b64encode(raw).decode()})


def _decode_bytes(value: dict[str, Any]) -> object:
    # A row's attribute named "$base64" cannot be mistaken for encoded bytes, since its value would be a dict.
    encoded = value.get("$base64")
    return base64.b64decode(encoded) if isinstance(encoded, str) else value
