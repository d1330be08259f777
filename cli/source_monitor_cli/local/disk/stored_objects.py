"""The bucket's objects, as a table of SQLite."""

import json
import time
from collections.abc import Iterable
from typing import NamedTuple

from source_monitor_cli.local.disk.database import Database

_LAST_CHARACTER = "\U0010ffff"


class StoredObject(NamedTuple):
    value: bytes
    metadata: dict[str, str]
    stored_at: float


class ListedObject(NamedTuple):
    key: str
    size: int
    stored_at: float


class StoredObjects:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self) -> None:
        with self._database.writing() as connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS objects "
                "(key TEXT PRIMARY KEY, stored_at REAL NOT NULL, headers TEXT NOT NULL, body BLOB)"
            )

    def get(self, key: str) -> StoredObject | None:
        for body, headers, stored_at in self._database.read(
            "SELECT body, headers, stored_at FROM objects WHERE key = ?", (key,)
        ):
            return StoredObject(body, json.loads(headers), stored_at)
        return None

    def listed(self, prefix: str = "", after: str = "", limit: int = -1) -> list[ListedObject]:
        """Lists in the order of keys, with no limit by default."""
        start = "key > ?" if after >= prefix else "key >= ?"
        found = self._database.read(
            f"SELECT key, length(body), stored_at FROM objects WHERE {start} AND key < ? ORDER BY key LIMIT ?",
            (max(after, prefix), prefix + _LAST_CHARACTER, limit),
        )
        return [ListedObject(*each) for each in found]

    def put(self, key: str, body: bytes, headers: dict[str, str]) -> None:
        with self._database.writing(len(body)) as connection:
            connection.execute(
                "REPLACE INTO objects VALUES (?, ?, ?, ?)", (key, time.time(), json.dumps(headers), body)
            )

    def delete(self, keys: Iterable[str]) -> None:
        if values := [(key,) for key in keys]:
            with self._database.writing() as connection:
                connection.executemany("DELETE FROM objects WHERE key = ?", values)
