"""Rows in the order of one key, so that a Query or a page of a Scan reads only what it returns."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from moto.dynamodb.exceptions import MockValidationException
from moto.dynamodb.models.dynamo_type import DynamoType, Item
from sortedcontainers import SortedDict

MAX_PAGE_BYTES = 1024 * 1024
Position = tuple[Any, ...]
# The rows that passed the filter, how many were read, and the key to go on from.
Page = tuple[list[Item], int, dict[str, Any] | None]


@functools.total_ordering
class _Last:
    """A sentinel that sorts after every value of a key."""

    def __lt__(self, other: object) -> bool:
        return False


_LAST = _Last()


class Index:
    def __init__(self, keys: list[str], table_keys: list[str], projection: dict[str, Any]) -> None:
        self.keys = keys
        # The table's key settles the order of rows that share an index key.
        self._order = list(dict.fromkeys(keys + table_keys))
        projects_all = projection.get("ProjectionType", "ALL") == "ALL"
        self._projected = None if projects_all else self._order + projection.get("NonKeyAttributes", [])
        self._rows = SortedDict()

    def replace(self, before: Item | None, after: Item | None) -> None:
        old, new = self._position(before), self._position(after)
        if old and old != new:
            del self._rows[old]
        if new:
            self._rows[new] = after

    def scan(self, start_key: dict[str, Any] | None) -> Iterator[Item]:
        start = self._start(start_key) if start_key else None
        return map(self._rows.__getitem__, self._rows.irange(start, inclusive=(False, True)))

    def query(
        self,
        hash_key: DynamoType,
        comparison: str | None,
        operands: list[DynamoType],
        start_key: dict[str, Any] | None,
        forward: bool,
    ) -> Iterator[Item]:
        low, high = _bounds(hash_key.cast_value, comparison, [operand.cast_value for operand in operands])
        if start_key:
            start = self._start(start_key)
            if not low <= start < high:
                raise MockValidationException("The provided starting key is outside query boundaries")
            low, high = ((*start, _LAST), high) if forward else (low, start)
        return map(self._rows.__getitem__, self._rows.irange(low, high, (True, False), reverse=not forward))

    def page(self, rows: Iterable[Item], limit: int | None, condition: Any, paths: list[list[str]] | None) -> Page:
        read: list[Item] = []
        size = 0
        for row in itertools.islice(rows, limit):
            read.append(row if self._projected is None else with_only(row, self._projected))
            size += read[-1].size()
            if size >= MAX_PAGE_BYTES:
                break
        # Like DynamoDB, a full page has a key to go on from even when nothing follows it.
        is_full = len(read) == limit or size >= MAX_PAGE_BYTES
        last_key = {name: read[-1].attrs[name] for name in self._order} if is_full else None
        kept = [row.project(paths) if paths else row for row in read if condition.expr(row)]
        return kept, len(read), last_key

    def _position(self, row: Item | None) -> Position | None:
        if row is None or not all(name in row.attrs for name in self.keys):
            return None
        return tuple(row.attrs[name].cast_value for name in self._order)

    def _start(self, key: dict[str, Any]) -> Position:
        if set(key) != set(self._order):
            raise MockValidationException("The provided starting key is invalid")
        return tuple(DynamoType(key[name]).cast_value for name in self._order)


def with_only(row: Item, names: Iterable[str]) -> Item:
    part = Item(row.hash_key, row.range_key, {})
    part.attrs.update({name: row.attrs[name] for name in names if name in row.attrs})
    return part


def _bounds(partition: object, comparison: str | None, operands: list[Any]) -> tuple[Position, Position]:
    """Returns the range of positions that a key condition selects, with the end excluded."""
    first, last = (partition,), (partition, _LAST)
    if not comparison:
        return first, last
    at, past = (partition, operands[0]), (partition, operands[-1], _LAST)
    if comparison.upper() == "BEGINS_WITH":
        # No key is longer than 1,024 bytes, so this is above every key with the prefix.
        padding = b"\xff" * 1025 if isinstance(operands[0], bytes) else "\U0010ffff" * 257
        return at, (partition, operands[0] + padding)
    if operands[0] > operands[-1]:
        raise MockValidationException("The BETWEEN operator requires upper bound to be greater than or equal to lower")
    ranges = {"=": (at, past), "<": (first, at), "<=": (first, past), ">": (past, last), ">=": (at, last)}
    return (ranges | {"BETWEEN": (at, past)})[comparison.upper()]
