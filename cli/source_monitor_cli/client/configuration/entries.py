"""The sections of a configuration file, its entries, and what can be wrong with them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from source_monitor_cli.client.errors import InvalidFileError
from source_monitor_cli.client.field_values import field_types
from source_monitor_cli.client.shapes.items import WebhookFields
from source_monitor_cli.client.shapes.search import OutputFeedFields
from source_monitor_cli.client.shapes.sources import SourceFields

# Each section's fields and their types. Webhooks are applied first, so that they hear of the new sources' items.
SECTIONS = {
    "webhooks": {"id": str} | field_types(WebhookFields),
    "feeds": field_types(OutputFeedFields),
    "sources": {"id": str} | field_types(SourceFields),
}


class Fault(NamedTuple):
    line: int
    detail: str


@dataclass
class Entry:
    line: int
    fields: dict[str, Any] = field(default_factory=dict)
    # The line of each field.
    lines: dict[str, int] = field(default_factory=dict)

    def fault(self, name: str | None, detail: str) -> Fault:
        return Fault(self.lines.get(name or "", self.line), detail)


def raise_faults(faults: Iterable[Fault], outcome: str = "Nothing was changed") -> None:
    if found := sorted(set(faults)):
        raise InvalidFileError(found, outcome)
