"""What applying one entry of a configuration file does, told without its secrets."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from source_monitor.domain.urls import MASK, fully_masked, host_and_mask


class ApplyResult(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REFUSED = "refused"


@dataclass(frozen=True)
class Difference:
    field: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Applied:
    result: ApplyResult
    # None for what a dry run would create.
    id: str | None
    differences: tuple[Difference, ...] = ()
    # A new webhook's signing secret, which is never shown again.
    secret: str | None = None


def compared(stored_id: str | None, before: Mapping[str, Any], after: Mapping[str, Any]) -> Applied:
    """For an entry that matches nothing, `before` holds the defaults."""
    changed = [name for name in after if after[name] != before[name]]
    differences = tuple(Difference(name, shown(name, before[name]), shown(name, after[name])) for name in changed)
    if stored_id is None:
        return Applied(ApplyResult.CREATED, None, differences)
    return Applied(ApplyResult.UPDATED if differences else ApplyResult.UNCHANGED, stored_id, differences)


def shown(field: str, value: Any) -> Any:
    """A field of a source, a webhook or an output feed, as it may stand in a repository or a build's log."""
    match field:
        case "custom_headers" | "headers":
            return dict.fromkeys(value, MASK)
        case "feed_url" | "website_url" if value:
            return fully_masked(value)
        case "url" if value:
            return host_and_mask(value)
        case "routing_key" if value:
            return MASK
    return list(value) if isinstance(value, tuple) else value
