"""A batch of a configuration file's entries, and what applying each one does."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, StrictBool

from source_monitor.lists.rules.differences import Applied, ApplyResult
from source_monitor_api.shapes.common import Input, Time

MAX_ENTRIES = 200


class ApplyRequest(Input):
    section: Literal["sources", "webhooks", "feeds"]
    entries: Annotated[list[dict[str, Any]], Field(max_length=MAX_ENTRIES)] = Field(
        description="Each has the fields of its kind, and may have an `id` that says which it is."
    )
    dry_run: StrictBool = False
    first_fetch_at: Time | None = Field(default=None, description="From the reply before, to keep fetches spread.")


class FieldDifference(BaseModel):
    """Secrets are masked, so the two values can look alike."""

    field: str
    before: Any
    after: Any


class FieldError(BaseModel):
    field: str | None
    detail: str


class AppliedEntry(BaseModel):
    result: ApplyResult
    id: str | None
    differences: list[FieldDifference]
    errors: list[FieldError]
    secret: str | None = Field(description="Of a webhook that was created. Shown this once.")

    @classmethod
    def of(cls, applied: Applied) -> Self:
        differences = [FieldDifference(**vars(each)) for each in applied.differences]
        return cls(result=applied.result, id=applied.id, differences=differences, errors=[], secret=applied.secret)

    @classmethod
    def refused(cls, errors: list[FieldError]) -> Self:
        return cls(result=ApplyResult.REFUSED, id=None, differences=[], errors=errors, secret=None)


class ApplyReply(BaseModel):
    data: list[AppliedEntry] = Field(description="One for each entry, in order.")
    first_fetch_at: Time
