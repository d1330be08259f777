"""What a backup reads and a restore writes, whether that is a data folder or a stack on AWS."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from source_monitor_cli.local.disk.row_json import Row

# Tables go by their logical ids in the template.
SOURCES, ITEMS, EVENTS, JOBS, CONTROL = "SourcesTable", "ItemsTable", "EventsTable", "JobsTable", "ControlTable"
UNKNOWN_CONTENT_TYPE = "application/octet-stream"
_BATCH_OBJECTS, _BATCH_BYTES = 64, 16 * 1024 * 1024

_Value = TypeVar("_Value")


class BackupError(Exception):
    """The message is one line that says why a backup or a restore stopped, and what to do."""


class Rows(NamedTuple):
    table: str
    rows: list[Row]


class BucketObject(NamedTuple):
    key: str
    content_type: str
    body: bytes


Part = Rows | BucketObject


class Store(Protocol):
    name: str
    tables: list[str]
    # Whether a scheduler may be at work on it.
    is_running: bool

    def pages(self, table: str, partition: str | None = None) -> Iterator[list[Row]]:
        """Yields the rows of the table, or of one of its partitions, a few at a time."""

    def rows_at(self, table: str, keys: Sequence[Row]) -> list[Row]: ...

    def put_rows(self, table: str, rows: Sequence[Row]) -> None: ...

    def delete_rows(self, table: str, keys: Sequence[Row]) -> None: ...

    def object_sizes(self) -> Iterator[tuple[str, int]]: ...

    def get_objects(self, keys: Sequence[str]) -> list[BucketObject]:
        """Leaves out those that have been deleted."""

    def put_objects(self, objects: Sequence[BucketObject]) -> None: ...


def in_batches(objects: Iterable[_Value], size_of: Callable[[_Value], int]) -> Iterator[list[_Value]]:
    """Groups objects to be moved side by side. Each is whole in memory, so a batch has a limit in bytes too."""
    batch: list[_Value] = []
    size = 0
    for each in objects:
        batch.append(each)
        size += size_of(each)
        if len(batch) >= _BATCH_OBJECTS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
