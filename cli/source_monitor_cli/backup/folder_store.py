"""A data folder of local mode, as the origin of a backup or the target of a restore."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from source_monitor.adapters.aws.batches import chunks
from source_monitor_cli.backup.store import UNKNOWN_CONTENT_TYPE, BackupError, BucketObject
from source_monitor_cli.local import data_folder
from source_monitor_cli.local.disk.contents import Contents
from source_monitor_cli.local.disk.row_json import Row
from source_monitor_cli.local.disk.stored_table import Bound
from source_monitor_cli.local.errors import LocalModeError

_PAGE_SIZE = 250


class FolderStore:
    def __init__(self, folder: Path, contents: Contents, *, is_running: bool) -> None:
        self.name, self.tables, self.is_running = f"the data folder {folder}", list(contents.tables), is_running
        self._contents = contents

    def pages(self, table: str, partition: str | None = None) -> Iterator[list[Row]]:
        bound = Bound((partition.encode(),)) if partition else None
        rows = self._contents.tables[table].ordered(None, bound, bound)
        while page := list(islice(rows, _PAGE_SIZE)):
            yield page

    def rows_at(self, table: str, keys: Sequence[Row]) -> list[Row]:
        return [row for some in chunks(keys, _PAGE_SIZE) for row in self._contents.tables[table].rows_at(some)]

    def put_rows(self, table: str, rows: Sequence[Row]) -> None:
        with self._contents.database.writing():
            self._contents.tables[table].put(rows)

    def delete_rows(self, table: str, keys: Sequence[Row]) -> None:
        with self._contents.database.writing():
            self._contents.tables[table].delete(keys)

    def object_sizes(self) -> Iterator[tuple[str, int]]:
        after = ""
        while page := self._contents.objects.listed(after=after, limit=_PAGE_SIZE):
            yield from ((each.key, each.size) for each in page)
            after = page[-1].key

    def get_objects(self, keys: Sequence[str]) -> list[BucketObject]:
        found = ((key, self._contents.objects.get(key)) for key in keys)
        return [BucketObject(key, _content_type(stored.metadata), stored.value) for key, stored in found if stored]

    def put_objects(self, objects: Sequence[BucketObject]) -> None:
        for each in objects:
            self._contents.objects.put(each.key, each.body, {"Content-Type": each.content_type})


@contextmanager
def folder_to_read(folder: Path) -> Iterator[FolderStore]:
    with _explained(folder), data_folder.snapshot(folder) as contents:
        yield FolderStore(folder, contents, is_running=False)


@contextmanager
def folder_to_fill(folder: Path) -> Iterator[FolderStore]:
    """Local mode keeps no rows in memory, so one that is running sees what is written here."""
    with _explained(folder), data_folder.locked(folder) as is_ours, data_folder.opened(folder) as contents:
        yield FolderStore(folder, contents, is_running=not is_ours)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except LocalModeError as error:
        raise BackupError(str(error)) from error
    except sqlite3.Error as error:
        raise BackupError(f"Cannot use the data in {folder}: {error}") from error


def _content_type(headers: dict[str, str]) -> str:
    return {name.lower(): value for name, value in headers.items()}.get("content-type", UNKNOWN_CONTENT_TYPE)
