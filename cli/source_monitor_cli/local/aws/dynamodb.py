"""Calls moto's DynamoDB without HTTP. A request is applied whole and saved before its reply, or not at all."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import botocore.session
from botocore import xform_name
from botocore.parsers import create_parser
from moto.core.exceptions import JsonRESTError
from moto.dynamodb.comparisons import get_filter_expression
from moto.dynamodb.exceptions import MockValidationException
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.models.dynamo_type import Item
from moto.dynamodb.responses import DynamoHandler

from source_monitor_cli.local.aws.moto_patches import plain
from source_monitor_cli.local.aws.routing import Answer, AwsError, Call
from source_monitor_cli.local.aws.simple_update import updated_attributes
from source_monitor_cli.local.aws.table import IndexedTable, number
from source_monitor_cli.local.data_folder import DataFolder, Row
from source_monitor_cli.local.template import ACCOUNT, REGION, Template

MAX_BATCH_WRITES = 25
MAX_EXPRESSION_BYTES = 4096
_LEASE_ATTRIBUTES = ("lt", "lu")


class _Backend(DynamoDBBackend):
    tables: dict[str, IndexedTable]  # type: ignore[assignment]

    def update_item(self, table_name: str, key: dict[str, Any], **request: Any) -> Item:  # type: ignore[override]
        table = self.tables[self.get_table(table_name).name]
        names, values = request["expression_attribute_names"] or {}, request["expression_attribute_values"] or {}
        before = table.get_item(*table.key_of(key))
        row = before or Item(*table.key_of(key), key)
        updated = updated_attributes(request["update_expression"], names, values, key, row.attrs)
        if updated is None or not get_filter_expression(request["condition_expression"], names, values).expr(before):
            table.prepare_update(key)
            return super().update_item(table_name, key, **request)
        return table.put_item(plain(updated), overwrite=True)


class _Handler(DynamoHandler):
    def __init__(self, backend: _Backend, params: dict[str, Any]) -> None:
        self._backend, self.body, self.params = backend, params, params

    @property
    def dynamodb_backend(self) -> DynamoDBBackend:
        return self._backend


class DynamoDb:
    """The template's tables. This class is not thread-safe, so the caller must make one call at a time."""

    def __init__(self, template: Template, folder: DataFolder | None) -> None:
        self._backend = _Backend(REGION, ACCOUNT)
        self._folder = folder
        self._tables: dict[str, IndexedTable] = {}
        for logical_id, properties in template.resources("AWS::DynamoDB::Table").items():
            table = IndexedTable(  # type: ignore[abstract]
                template.name(logical_id),
                ACCOUNT,
                REGION,
                schema=properties["KeySchema"],
                attr=properties["AttributeDefinitions"],
                billing_mode=properties["BillingMode"],
                global_indexes=properties.get("GlobalSecondaryIndexes"),
            )
            self._backend.tables[table.name] = self._tables[logical_id] = table
            self._backend.update_time_to_live(table.name, properties["TimeToLiveSpecification"])
            for row in folder.rows(logical_id) if folder else ():
                table.put_item(_without_lease(logical_id, row), overwrite=True)
                table.commit()

    def call(self, call: Call) -> Answer:
        try:
            with self._atomic_request():
                self._check_limits(call)
                handler = _Handler(self._backend, plain(call.params))
                result = getattr(handler, xform_name(call.operation))().result
        except JsonRESTError as error:
            raise _as_aws_error(error) from None
        members = _service_model().operation_model(call.operation).output_shape.members
        return {name: value for name, value in result.items() if name in members}

    def rows(self, logical_id: str) -> list[Row]:
        return [plain(row.attrs) for row in self._tables[logical_id].rows()]

    def expire(self, now: float) -> None:
        """Deletes the rows whose TTL has passed, which moto does not do."""
        with self._atomic_request():
            for table in self._tables.values():
                for row in table.rows():
                    expires_at = number(row, table.ttl["AttributeName"])
                    if expires_at is not None and expires_at < now:
                        table.delete_item(row.hash_key, row.range_key)

    @contextmanager
    def _atomic_request(self) -> Iterator[None]:
        try:
            yield
            changes = [(name, key, row) for name, table in self._tables.items() for key, row in table.changes()]
            if changes and self._folder:
                self._folder.save_rows(
                    (name, plain(key), plain(row.attrs) if row else None) for name, key, row in changes
                )
        except BaseException:
            for table in self._tables.values():
                table.roll_back()
            raise
        for table in self._tables.values():
            table.commit()

    def _check_limits(self, call: Call) -> None:
        """Refuses what DynamoDB refuses and moto accepts."""
        requests = [call.params, *(part for item in call.params.get("TransactItems", ()) for part in item.values())]
        for name, value in (pair for request in requests for pair in request.items()):
            if name.endswith("Expression") and len(value.encode()) > MAX_EXPRESSION_BYTES:
                raise MockValidationException(f"Invalid {name}: Expression size has exceeded the maximum allowed size")
        if call.params.get("Limit", 1) < 1 or not all(call.params.get("RequestItems", {}).values()):
            raise MockValidationException("Member must have a value or length greater than or equal to 1")
        if call.operation != "BatchWriteItem":
            return
        keys = [
            (name, self._backend.tables[self._backend.get_table(name).name].key_of(part.get("Item") or part["Key"]))
            for name, writes in call.params["RequestItems"].items()
            for write in writes
            for part in write.values()
        ]
        if len(keys) > MAX_BATCH_WRITES:
            raise MockValidationException("Too many items requested for the BatchWriteItem call")
        if len(set(keys)) < len(keys):
            raise MockValidationException("Provided list of item keys contains duplicates")


def _without_lease(logical_id: str, row: Row) -> Row:
    """Drops the lease from a restored row. Its worker died with the last process, so nothing need wait for it."""
    if not any(name in row for name in _LEASE_ATTRIBUTES):
        return row
    freed = {name: value for name, value in row.items() if name not in _LEASE_ATTRIBUTES}
    if logical_id == "SourcesTable":
        # A full fetch announces what the dead worker had stored, even if the feed now seems unchanged.
        return freed | {"fu": {"BOOL": True}}
    return freed | {"n": {"N": str(int(time.time()))}} if logical_id == "JobsTable" else freed


@cache
def _service_model() -> Any:
    return botocore.session.Session().get_service_model("dynamodb")


def _as_aws_error(error: JsonRESTError) -> AwsError:
    body = json.loads(error.description)
    code = body["__type"].rpartition("#")[2]
    fields: Answer = {}
    if shape := _service_model().shape_for_error_code(code):
        reply = {"status_code": 400, "headers": {}, "body": error.description.encode()}
        fields = create_parser("json").parse(reply, shape)
    return AwsError(code, body.get("message") or body.get("Message", ""), **fields)
