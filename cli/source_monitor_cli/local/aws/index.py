"""Reads rows in the order of one key, so that a Query or a page of a Scan reads only what it returns."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from moto.dynamodb.exceptions import MockValidationException
from moto.dynamodb.models.dynamo_type import DynamoType, Item

from source_monitor_cli.local.aws.moto_patches import plain
from source_monitor_cli.local.disk.row_json import Row
from source_monitor_cli.local.disk.stored_table import Bound, Position, StoredTable, position_of, sortable

MAX_PAGE_BYTES = 1024 * 1024
# The rows that passed the filter, how many were read, and the key to go on from.
Page = tuple[list[Item], int, dict[str, Any] | None]


class Index:
    def __init__(self, stored: StoredTable, name: str | None, projection: dict[str, Any]) -> None:
        self._stored, self._name = stored, name
        self.order = stored.orders[name]
        projects_all = projection.get("ProjectionType", "ALL") == "ALL"
        self._projected = None if projects_all else self.order + projection.get("NonKeyAttributes", [])

    def scan(self, start_key: dict[str, Any] | None, limit: int | None) -> Iterator[Row]:
        start = Bound(self._start(start_key), inclusive=False) if start_key else None
        return map(self._project, self._stored.ordered(self._name, start, expected=limit))

    def query(
        self,
        hash_key: DynamoType,
        comparison: str | None,
        operands: list[DynamoType],
        start_key: dict[str, Any] | None,
        forward: bool,
        limit: int | None,
    ) -> Iterator[Row]:
        low, high = _bounds(sortable(plain(hash_key)), comparison, [sortable(plain(each)) for each in operands])
        if start_key:
            start = Bound(self._start(start_key), inclusive=False)
            if not _lies_between(start.position, low, high):
                raise MockValidationException("The provided starting key is outside query boundaries")
            low, high = (start, high) if forward else (low, start)
        return map(self._project, self._stored.ordered(self._name, low, high, forward=forward, expected=limit))

    def page(self, rows: Iterable[Item], limit: int | None, condition: Any, paths: list[list[str]] | None) -> Page:
        read: list[Item] = []
        size = 0
        for row in itertools.islice(rows, limit):
            read.append(row)
            size += row.size()
            if size >= MAX_PAGE_BYTES:
                break
        # Like DynamoDB, a full page has a key to go on from even when nothing follows it.
        is_full = len(read) == limit or size >= MAX_PAGE_BYTES
        last_key = {name: read[-1].attrs[name] for name in self.order} if is_full else None
        kept = [row.project(paths) if paths else row for row in read if condition.expr(row)]
        return kept, len(read), last_key

    def _project(self, row: Row) -> Row:
        return row if self._projected is None else {name: row[name] for name in self._projected if name in row}

    def _start(self, key: dict[str, Any]) -> Position:
        if set(key) != set(self.order):
            raise MockValidationException("The provided starting key is invalid")
        return position_of(key, self.order)


def _bounds(partition: Any, comparison: str | None, operands: list[Any]) -> tuple[Bound, Bound]:
    """Returns the range of positions that a key condition selects."""
    whole = Bound((partition,))
    if not comparison:
        return whole, whole
    at, past = Bound((partition, operands[0])), Bound((partition, operands[0]), inclusive=False)
    if comparison.upper() == "BEGINS_WITH":
        # No key is longer than 1,024 bytes, so this is above every key with the prefix.
        return at, Bound((partition, operands[0] + b"\xff" * 1025))
    if operands[0] > operands[-1]:
        raise MockValidationException("The BETWEEN operator requires upper bound to be greater than or equal to lower")
    ranges = {"=": (at, at), "<": (whole, past), "<=": (whole, at), ">": (past, whole), ">=": (at, whole)}
    return (ranges | {"BETWEEN": (at, Bound((partition, operands[-1])))})[comparison.upper()]


def _lies_between(position: Position, low: Bound, high: Bound) -> bool:
    first, last = position[: len(low.position)], position[: len(high.position)]
    is_above = first > low.position or (low.inclusive and first == low.position)
    return is_above and (last < high.position or (high.inclusive and last == high.position))
