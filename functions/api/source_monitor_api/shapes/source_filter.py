"""The filters on sources, which are the same for the list, the count and a bulk action."""

from typing import Annotated

from pydantic import BaseModel, Field, StrictBool, field_validator

from source_monitor.domain.errors import Category
from source_monitor.domain.fleet import SourceFilter
from source_monitor.domain.source import HealthStatus
from source_monitor.domain.source_rules import MAX_NAME_LENGTH
from source_monitor_api.shapes.common import Input

_Line = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]


class SourceQuery(BaseModel):
    health_status: HealthStatus | None = None
    unhealthy: bool = Field(default=False, description="Any status but healthy.")
    failing: bool | None = Field(default=None, description="Whether it has a last error.")
    down: bool | None = Field(default=None, description="Whether it was announced as down, and not yet as up.")
    error_category: Category | None = Field(default=None, description="That of the last error.")
    tag: str | None = None
    domain: str | None = Field(default=None, description="The source's domain, or the whole host of its URL.")
    active: bool | None = None
    has_warnings: bool | None = None
    text: str | None = Field(default=None, description="Part of the name, title, URL or a tag; or a whole id.")
    q: str | None = Field(default=None, description="As `text`, but part of an id or external id matches too.")

    def wanted(self) -> SourceFilter:
        """A blank text is no filter."""
        fields = self.model_dump()
        blank = {name for name in ("tag", "domain", "text", "q") if not (fields[name] or "").strip()}
        return SourceFilter(**{name: value for name, value in fields.items() if name not in blank})


class BulkFilter(SourceQuery, Input):
    """A query string holds only text, but JSON can be held to its types."""

    unhealthy: StrictBool = False
    failing: StrictBool | None = None
    down: StrictBool | None = None
    tag: _Line | None = None
    domain: _Line | None = None
    active: StrictBool | None = None
    has_warnings: StrictBool | None = None
    text: _Line | None = None
    q: _Line | None = None

    @field_validator("tag", "domain", "text")
    @classmethod
    def _is_not_blank(cls, value: str | None) -> str | None:
        # Dropping it would widen the action to sources that a script with an empty variable never meant.
        if value is not None and not value.strip():
            raise ValueError("It is blank")
        return value
