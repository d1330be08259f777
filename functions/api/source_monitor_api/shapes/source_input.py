"""A source's writable fields, as they are sent."""

from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field, StrictBool, StrictInt, model_validator

from source_monitor.domain.errors import Category
from source_monitor.domain.fleet import SourceFilter
from source_monitor.domain.refusals import InvalidInputError
from source_monitor.domain.source import HealthStatus, SourceConfig
from source_monitor.domain.source_rules import MAX_NAME_LENGTH, single_line, valid_headers, valid_tags
from source_monitor.domain.urls import MASK, masked, usable_url
from source_monitor.lists.bulk_action import BulkAction
from source_monitor_api.shapes.common import Input

_YEAR_MINUTES = 525_600

Line = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
Minutes = Annotated[StrictInt, Field(ge=1, le=_YEAR_MINUTES)]


class SourceChanges(Input):
    """Only the fields that are sent change, and null clears one."""

    feed_url: str = ""
    name: Line | None = None
    website_url: str | None = None
    tags: list[str] | None = None
    external_id: Line | None = None
    active: StrictBool = True
    fetch_interval_minutes: Minutes = Field(default=60, description="Used while adaptive fetching is off.")
    max_interval_minutes: Minutes | None = Field(
        default=None, description="Caps the adaptive interval and cache hints."
    )
    adaptive_fetching_enabled: StrictBool = True
    custom_headers: dict[str, str] | None = Field(
        default=None, description=f"Replaces all of them. Values are shown as {MASK}, and sending that keeps one."
    )
    proxy: Line | None = None
    auto_scrape: StrictBool = False
    download_images: StrictBool = False
    items_retention_days: Annotated[StrictInt, Field(ge=0, le=36_500)] | None = Field(
        default=None, description="Null follows the stack's setting, and 0 keeps items for ever."
    )
    max_items: Annotated[StrictInt, Field(ge=0, le=1_000_000_000)] | None = Field(
        default=None, description="Null follows the stack's setting, and 0 is no limit."
    )

    def applied_to(self, config: SourceConfig) -> SourceConfig:
        sent = self.model_dump(exclude_unset=True, exclude={"fetch_now"})
        return replace(config, **{name: _checked(name, value, config) for name, value in sent.items()})


class NewSource(SourceChanges):
    feed_url: str = Field(examples=["https://example.com/feed.xml"])
    fetch_now: StrictBool = Field(default=True, description="False leaves the first fetch to the scheduler.")

    def config(self) -> SourceConfig:
        return self.applied_to(SourceConfig(""))


class FetchOptions(Input):
    full: StrictBool = False


class BulkFilter(Input):
    health_status: HealthStatus | None = None
    unhealthy: StrictBool = False
    error_category: Category | None = None
    tag: Line | None = None
    domain: Line | None = None
    active: StrictBool | None = None
    has_warnings: StrictBool | None = None
    q: Line | None = None


class BulkRequest(Input):
    """Choose the sources with one of `ids`, `filter` and `all`."""

    action: BulkAction
    ids: Annotated[list[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,24}$")]], Field(max_length=10_000)] | None = (
        None
    )
    filter: BulkFilter | None = None
    all: StrictBool = False
    tags: list[str] = Field(default=[], description="For the actions tag and untag.")

    @model_validator(mode="after")
    def _says_enough(self) -> Self:
        if (self.ids is not None) + (self.filter is not None) + self.all != 1:
            raise ValueError("Give exactly one of ids, filter and all")
        # A script whose variable was empty must not delete every source.
        if self.filter is not None and self.chosen() == SourceFilter():
            raise ValueError("filter is empty; to act on every source, send all")
        if bool(self.tags) != (self.action in (BulkAction.TAG, BulkAction.UNTAG)):
            raise ValueError("tags is needed by the actions tag and untag, and by no other")
        return self

    def chosen(self) -> list[str] | SourceFilter:
        if self.ids is not None:
            return self.ids
        wanted = SourceFilter(**(self.filter or BulkFilter()).model_dump())
        return replace(wanted, q=(wanted.q or "").strip() or None)


def _checked(name: str, value: Any, config: SourceConfig) -> Any:
    match name:
        case "feed_url" | "website_url" if value or name == "feed_url":
            stored = getattr(config, name)
            # A URL that is sent back as it was shown keeps its password.
            return stored if stored and value == masked(stored) else _with_real_password(usable_url(value, name), name)
        case "tags":
            return valid_tags(value or ())
        case "custom_headers":
            return valid_headers({key: _unmasked(key, text, config) for key, text in (value or {}).items()})
    return (single_line(value, name) or None) if isinstance(value, str) else value


def _with_real_password(url: str, field: str) -> str:
    if f":{MASK}@" in url and masked(url) == url:
        raise InvalidInputError(f"{field} has changed, so it needs its password in place of {MASK}")
    return url


def _unmasked(name: str, value: str, config: SourceConfig) -> str:
    if value == MASK and name not in config.custom_headers:
        raise InvalidInputError(f"custom_headers: {MASK} keeps a stored value, and this header has none")
    return config.custom_headers[name] if value == MASK else value
