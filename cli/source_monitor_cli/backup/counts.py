"""What a backup holds, in the terms that a user counts in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from source_monitor_cli.backup.row_kinds import text_of
from source_monitor_cli.backup.store import EVENTS, ITEMS, SOURCES, BucketObject, Part


@dataclass
class Counts:
    sources: int = 0
    items: int = 0
    events: int = 0
    # Rows of every kind, those above included.
    rows: int = 0
    objects: int = 0

    def add(self, part: Part) -> None:
        if isinstance(part, BucketObject):
            self.objects += 1
            return
        self.rows += len(part.rows)
        if part.table == SOURCES:
            self.sources += len(part.rows)
        elif part.table == EVENTS:
            self.events += len(part.rows)
        elif part.table == ITEMS:
            self.items += sum(not text_of(row, "sk").startswith("#") for row in part.rows)


Progress = Callable[[Counts], None]


def counted(parts: Iterable[Part], counts: Counts, progress: Progress) -> Iterator[Part]:
    for part in parts:
        yield part
        counts.add(part)
        progress(counts)
