"""What became of one row of a subscription list."""

from dataclasses import dataclass
from enum import StrEnum


class RowResult(StrEnum):
    CREATED = "created"
    DUPLICATE = "duplicate"
    REJECTED = "rejected"


@dataclass(frozen=True)
class ImportRow:
    number: int
    feed_url: str
    name: str | None = None
    website_url: str | None = None
    tags: tuple[str, ...] = ()
    # The result is None until the import job reaches this row.
    result: RowResult | None = None
    detail: str | None = None
    source_id: str | None = None
