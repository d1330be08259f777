"""moto's table made fast: sorted indexes replace its sort for each read, and an undo log replaces its copies."""

import copy
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, Self

from moto.dynamodb.exceptions import ItemSizeTooLarge, MockValidationException
from moto.dynamodb.models.dynamo_type import DynamoType, Item
from moto.dynamodb.models.table import Table

from source_monitor_cli.local.aws.index import Index, Page

MAX_ROW_BYTES = 400 * 1024
Key = tuple[DynamoType, DynamoType | None]


class IndexedTable(Table):
    """A stored row is never changed in place, so readers and the undo log need no copy of it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._types = {declared["AttributeName"]: declared["AttributeType"] for declared in self.attr}
        self._sorted: dict[str | None, Index] = {None: Index(self.table_key_attrs, [], {})}
        for index in self.all_indexes():
            self._sorted[index.name] = Index(index.schema_key_attrs, self.table_key_attrs, index.projection)
        self._before: dict[Key, Item | None] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """moto copies the table before each transaction; `roll_back` does that job here."""
        return self

    def get_item(
        self,
        hash_key: DynamoType,
        range_key: DynamoType | None = None,
        projection_expression: list[list[str]] | None = None,
    ) -> Item | None:
        for name, value in zip(self.table_key_attrs, (hash_key, range_key), strict=False):
            if value is None or value.type != self._types[name]:
                raise MockValidationException("The provided key element does not match the schema")
            self._check_key_value(name, value)
        # moto would leave an empty partition behind for each miss.
        return super().get_item(hash_key, range_key, projection_expression) if hash_key in self.items else None

    def put_item(self, item_attrs: dict[str, Any], *args: Any, **kwargs: Any) -> Item:
        if all(name in item_attrs for name in self.table_key_attrs):
            self._remember_for_undo(self.key_of(item_attrs))
        return super().put_item(item_attrs, *args, **kwargs)

    def delete_item(self, hash_key: DynamoType, range_key: DynamoType | None) -> Item | None:
        deleted = self._remember_for_undo((hash_key, range_key))
        self._store((hash_key, range_key), None)
        return deleted

    def prepare_update(self, key: dict[str, Any]) -> None:
        """Gives moto a copy of the row to change in place."""
        typed = self.key_of(key)
        self._store(typed, copy.deepcopy(self._remember_for_undo(typed)))

    def key_of(self, row: dict[str, Any]) -> Key:
        if not all(name in row for name in self.table_key_attrs):
            raise MockValidationException("The provided key element does not match the schema")
        range_key = DynamoType(row[self.range_key_attr]) if self.range_key_attr else None
        return DynamoType(row[self.hash_key_attr]), range_key

    def changes(self) -> list[tuple[Key, Item | None]]:
        """Returns what this request has written so far, and raises if DynamoDB would refuse any of the rows."""
        written = [(key, self.get_item(*key)) for key in self._before]
        for row in filter(None, (row for _, row in written)):
            if row.size() > MAX_ROW_BYTES:
                raise ItemSizeTooLarge
            for name in self._types.keys() & row.attrs.keys():
                self._check_key_value(name, row.attrs[name])
        return written

    def commit(self) -> None:
        for key, before in self._before.items():
            after = self.get_item(*key)
            for index in self._sorted.values():
                index.replace(before, after)
        self._before.clear()

    def roll_back(self) -> None:
        for key, before in self._before.items():
            self._store(key, before)
        self._before.clear()

    def rows(self) -> Iterator[Item]:
        return self._sorted[None].scan(None)

    def query(  # type: ignore[override]
        self,
        hash_key: DynamoType,
        range_comparison: str | None,
        range_objs: list[DynamoType],
        limit: int | None,
        exclusive_start_key: dict[str, Any] | None,
        scan_index_forward: bool,
        projection_expressions: list[list[str]] | None,
        index_name: str | None,
        consistent_read: bool,
        filter_expression: Any,
        **_: Any,
    ) -> Page:
        index = self._index(index_name, consistent_read)
        self._check_key_value(index.keys[0], hash_key)
        for operand in range_objs:
            self._check_key_value(index.keys[1], operand)
        rows = index.query(hash_key, range_comparison, range_objs, exclusive_start_key, scan_index_forward)
        return index.page(rows, limit, filter_expression, projection_expressions)

    def scan(  # type: ignore[override]
        self,
        filters: dict[str, Any],
        limit: int | None,
        exclusive_start_key: dict[str, Any] | None,
        filter_expression: Any,
        index_name: str | None,
        consistent_read: bool,
        projection_expression: list[list[str]] | None,
        segments: tuple[None, None] | tuple[int, int],
    ) -> Page:
        index = self._index(index_name, consistent_read)
        rows = (row for row in index.scan(exclusive_start_key) if row.is_within_segment(segments))
        return index.page(rows, limit, filter_expression, projection_expression)

    def _index(self, name: str | None, consistent_read: bool) -> Index:
        if name and consistent_read:
            raise MockValidationException("Consistent reads are not supported on global secondary indexes")
        if name not in self._sorted:
            raise MockValidationException(f"The table does not have the specified index: {name}")
        return self._sorted[name]

    def _check_key_value(self, name: str, value: DynamoType) -> None:
        if value.type != self._types[name]:
            raise MockValidationException(f"Type mismatch for key {name}: expected {self._types[name]}")
        if not value.value:
            raise MockValidationException(f"The AttributeValue for the key attribute {name} cannot be empty")

    def _remember_for_undo(self, key: Key) -> Item | None:
        current = self.get_item(*key)
        self._before.setdefault(key, current)
        return current

    def _store(self, key: Key, row: Item | None) -> None:
        hash_key, range_key = key
        holder: dict[Any, Any] = self.items[hash_key] if range_key else self.items
        if row:
            holder[range_key or hash_key] = row
            return
        holder.pop(range_key or hash_key, None)
        if range_key and not holder:
            del self.items[hash_key]


def number(row: Item, name: str) -> Decimal | None:
    value = row.attrs.get(name)
    return Decimal(value.value) if value and value.is_number() else None
