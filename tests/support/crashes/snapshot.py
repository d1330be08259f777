"""Everything that a stack stores, copied so that it can be put back."""

import json
from dataclasses import dataclass

from source_monitor_cli.local.aws.queue import Message
from source_monitor_cli.local.aws.routing import Call

TABLES = ("SourcesTable", "ItemsTable", "LogsTable", "EventsTable", "JobsTable", "ControlTable")
ROLES = ("fetch", "scrape", "maintenance", "notify")


@dataclass(frozen=True)
class Snapshot:
    now: float
    rows: dict
    objects: dict
    messages: dict

    @classmethod
    def of(cls, stack):
        aws = stack.aws
        return cls(
            stack.clock(),
            {table: aws.rows(table) for table in TABLES},
            {key: aws.bucket.get(key).value for key in aws.bucket.keys()},  # noqa: SIM118
            {role: [(each.body, each.delay_seconds) for each in aws.queue(role).messages()] for role in ROLES},
        )

    def restore(self, stack):
        """Goes round the hooks, so that it is neither recorded nor made to fail."""
        aws = stack.aws
        stack.clock._now = self.now
        for table, rows in self.rows.items():
            _restore_table(aws, table, rows)
        aws.bucket.objects.delete(set(aws.bucket.keys()) - set(self.objects))
        for key, data in self.objects.items():
            aws.bucket.objects.put(key, data, {})
        for role, messages in self.messages.items():
            aws.queue(role).purge()
            for body, delay_seconds in messages:
                aws.queue(role).send(Message(body, delay_seconds))


def _restore_table(aws, table, rows):
    name, present = aws.template.name(table), aws.rows(table)
    wanted_keys = {json.dumps(_key(row)) for row in rows}
    for row in present:
        if json.dumps(_key(row)) not in wanted_keys:
            aws.dynamodb.call(Call("dynamodb", "DeleteItem", {"TableName": name, "Key": _key(row)}))
    for row in rows:
        if row not in present:
            aws.dynamodb.call(Call("dynamodb", "PutItem", {"TableName": name, "Item": row}))


def _key(row):
    return {name: row[name] for name in ("id", "pk", "sk") if name in row}
