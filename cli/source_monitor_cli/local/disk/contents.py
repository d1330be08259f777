"""The template's tables and bucket in one database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from source_monitor_cli.local.disk.database import Database
from source_monitor_cli.local.disk.row_json import from_json
from source_monitor_cli.local.disk.stored_objects import StoredObjects
from source_monitor_cli.local.disk.stored_table import StoredTable
from source_monitor_cli.local.template import Template

_MOVED_AT_ONCE = 1000


class Contents:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.objects = StoredObjects(database)
        self.tables = {
            logical_id: StoredTable(database, logical_id, properties)
            for logical_id, properties in Template().resources("AWS::DynamoDB::Table").items()
        }

    def create(self) -> None:
        """Makes what is missing, and converts rows that are stored in the first layout."""
        self.objects.create()
        for table in self.tables.values():
            table.create()
        if self.has_first_layout():
            self._move_first_layout()

    def has_first_layout(self) -> bool:
        """Version 0.1.0 kept the rows of all tables in one, with no index."""
        return bool(self.database.read("SELECT 1 FROM sqlite_master WHERE name = 'rows'"))

    def _move_first_layout(self) -> None:
        # Each part moves in a transaction of its own. So a start that is cut off loses nothing, and the next part
        # reuses the room that this one frees.
        while part := self.database.read(f"SELECT rowid, tbl, row FROM rows ORDER BY rowid LIMIT {_MOVED_AT_ONCE}"):
            with self.database.writing() as connection:
                connection.execute("DELETE FROM rows WHERE rowid <= ?", (part[-1][0],))
                for _, table, text in part:
                    self.tables[table].put([from_json(text)])
        with self.database.writing() as connection:
            connection.execute("DROP TABLE rows")


@contextmanager
def in_memory() -> Iterator[Contents]:
    with closing(sqlite3.connect(":memory:", check_same_thread=False)) as connection:
        contents = Contents(Database(connection))
        contents.create()
        yield contents
