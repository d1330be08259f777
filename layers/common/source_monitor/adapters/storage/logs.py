"""Stores log entries by source. A sparse index lists the failures and notices of all sources."""

import math
from collections.abc import Iterator

from pynamodb.attributes import UnicodeAttribute
from pynamodb.indexes import GlobalSecondaryIndex, IncludeProjection

from source_monitor.adapters.storage.codec import Codec
from source_monitor.adapters.storage.rows import Row, merged, page_of, shard_of
from source_monitor.domain.errors import Category
from source_monitor.domain.fleet import Page
from source_monitor.domain.logs import LogEntry, LogKind
from source_monitor.domain.settings import Settings
from source_monitor.domain.times import DAY, Instant, sortable

_FAILURE_SHARDS = 4
# Notices and changes of state have a partition of their own, so that an outage's failures cannot bury them.
_NOTICES = "notice"
_NOTICE_KINDS = (LogKind.NOTICE, LogKind.STATE)
_FILTERED_PAGE_ROWS = 500
_DELETED_AT_ONCE = 1000
_END_OF_TIME = 1e12

_ENTRY = Codec(
    LogEntry,
    {
        "source_id": "s",
        "kind": "k",
        "level": "l",
        "message": "m",
        "outcome": "o",
        "http_status": "h",
        "duration_ms": "d",
        "items_created": "c",
        "items_updated": "u",
    },
)


class NotableIndex(GlobalSecondaryIndex["LogRow"]):
    class Meta:
        index_name = "notable"
        projection = IncludeProjection(["k", "c"])

    notable_partition = UnicodeAttribute(hash_key=True, attr_name="np")
    id = UnicodeAttribute(range_key=True, attr_name="sk")


class LogRow(Row):
    class Meta:
        table_name = ""

    partition = UnicodeAttribute(hash_key=True, attr_name="pk")
    id = UnicodeAttribute(range_key=True, attr_name="sk")
    entry = UnicodeAttribute(attr_name="e")
    kind = UnicodeAttribute(attr_name="k")
    category = UnicodeAttribute(attr_name="c", null=True)
    notable_partition = UnicodeAttribute(attr_name="np", null=True)
    notable = NotableIndex()


class LogStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def add(self, entry: LogEntry) -> None:
        self.row_of(entry).save()

    def row_of(self, entry: LogEntry) -> LogRow:
        failures = f"failure#{shard_of(entry.source_id, _FAILURE_SHARDS)}" if entry.error else None
        return LogRow(
            _partition(entry.source_id, entry.kind),
            entry.id,
            entry=_ENTRY.encode(entry),
            kind=entry.kind.value,
            category=entry.error_category and entry.error_category.value,
            notable_partition=_NOTICES if entry.kind in _NOTICE_KINDS else failures,
            expires_at=math.ceil(entry.at + self._kept_seconds(entry.kind)),
        )

    def of_source(
        self, source_id: str, kind: LogKind | None, category: Category | None, before: str | None, limit: int
    ) -> Page[LogEntry]:
        size = _FILTERED_PAGE_ROWS if category or kind in (*_NOTICE_KINDS, LogKind.HEALTH_CHECK) else limit + 1
        queries = [
            LogRow.query(
                _partition(source_id, each),
                LogRow.id < (before or "~"),
                scan_index_forward=False,
                page_size=size,
                consistent_read=True,
            )
            for each in ([kind] if kind else [LogKind.FETCH, LogKind.SCRAPE])
        ]
        page = _filtered_page(merged(queries, lambda row: row.id), kind, category, limit)
        return Page([_ENTRY.decode(row.entry) for row in page.rows], page.next_key)

    def notable(
        self, kind: LogKind | None, category: Category | None, before: str | None, limit: int
    ) -> Page[LogEntry]:
        notices = [_NOTICES] if kind in (None, *_NOTICE_KINDS) and not category else []
        failures = [f"failure#{shard}" for shard in range(_FAILURE_SHARDS) if kind not in _NOTICE_KINDS]
        size = _FILTERED_PAGE_ROWS if failures and (kind or category) else limit + 1
        queries = [
            LogRow.notable.query(partition, LogRow.id < (before or "~"), scan_index_forward=False, page_size=size)
            for partition in notices + failures
        ]
        page = _filtered_page(merged(queries, lambda row: row.id), kind, category, limit)
        rows = sorted(LogRow.find_all((row.partition, row.id) for row in page.rows), key=lambda row: row.id)
        return Page([_ENTRY.decode(row.entry) for row in reversed(rows)], page.next_key)

    def has_expired(self, source_id: str, now: Instant) -> bool:
        return bool(self._expired_rows(source_id, now, 1))

    def delete_expired(self, source_id: str, now: Instant) -> int:
        """Deletes some of the entries that are past their retention at `now`, and says how many."""
        rows = self._expired_rows(source_id, now, _DELETED_AT_ONCE)
        LogRow.delete_all(rows)
        return len(rows)

    def delete_some(self, source_id: str) -> int:
        return self.delete_expired(source_id, _END_OF_TIME)

    def _expired_rows(self, source_id: str, now: Instant, limit: int) -> list[LogRow]:
        return [
            row
            for kind in (LogKind.FETCH, LogKind.SCRAPE)
            for row in LogRow.query(
                _partition(source_id, kind),
                LogRow.id < sortable(now - self._kept_seconds(kind)),
                limit=limit,
                consistent_read=True,
            )
        ]

    def _kept_seconds(self, kind: LogKind) -> float:
        settings = self._settings
        return DAY * (
            settings.scrape_log_retention_days if kind is LogKind.SCRAPE else settings.fetch_log_retention_days
        )


def _partition(source_id: str, kind: LogKind) -> str:
    """Scrape entries have their own retention, so they get their own partition, in which the oldest expire first."""
    return f"{source_id}#scrape" if kind is LogKind.SCRAPE else source_id


def _filtered_page(rows: Iterator[LogRow], kind: LogKind | None, category: Category | None, limit: int) -> Page[LogRow]:
    return page_of(
        rows, lambda row: row.id, limit, lambda row: kind in (None, row.kind) and category in (None, row.category)
    )
