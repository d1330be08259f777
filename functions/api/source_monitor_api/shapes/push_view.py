"""A source's WebSub subscription as it is shown: without its callback and its secret."""

from typing import Self

from pydantic import BaseModel, Field

from source_monitor.domain.events import time_field
from source_monitor.domain.pushes import HubRecord, PushState
from source_monitor.domain.source import Source
from source_monitor.domain.times import Instant
from source_monitor.domain.urls import without_secrets
from source_monitor_api.shapes.common import Time


class PushView(BaseModel):
    hub: str
    state: PushState
    expires_at: Time | None
    last_push_at: Time | None = Field(description="The last push that brought a fetch forward.")
    detail: str | None = Field(description="What went wrong last.")

    @classmethod
    def of(cls, source: Source, record: HubRecord, now: Instant) -> Self:
        # Until the job has run, there is no subscription, or only one to the hub that the feed named before.
        current = record.current if record.current and record.current.links == record.named else None
        state = current.state(now) if current else PushState.PENDING
        ran_out = "The lease ran out." if state is PushState.FAILED else None
        return cls(
            hub=without_secrets(record.named.hub),
            state=state,
            expires_at=time_field(current.expires_at if current else None),
            last_push_at=time_field(source.pushes.last_push_at),
            detail=(current.detail if current else None) or ran_out,
        )
