"""The route that says what the caller's token allows."""

from pydantic import BaseModel, Field

from source_monitor.runtime.wiring import current_context
from source_monitor_api.admission import is_read_only
from source_monitor_api.app import app


class TokenView(BaseModel):
    read_only: bool = Field(description="True for the token that allows only GET.")


@app.get("/v1/token", summary="What the token allows")
def get_token() -> TokenView:
    return TokenView(read_only=is_read_only(current_context(), app.current_event.headers.get("authorization", "")))
