"""The options that `webhooks add` and `webhooks edit` share."""

from typing import Annotated, Any

import typer

from source_monitor_cli.client.vocabulary import WebhookFormat
from source_monitor_cli.exits import CommandError

_CLEARABLE = ("name", "query", "types", "tags", "backfill", "headers")

Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="A unique name, to use in place of its id.")]
Format = Annotated[
    WebhookFormat | None,
    typer.Option("--format", case_sensitive=False, help="What the URL expects; events by default."),
]
Query = Annotated[str | None, typer.Option("--query", "-q", metavar="QUERY", help="Only items that match this search.")]
Tags = Annotated[
    list[str] | None, typer.Option("--tag", metavar="TAG", help="Only sources with one of these; repeatable.")
]
Backfill = Annotated[
    bool | None, typer.Option("--backfill/--no-backfill", help="Old items too; by default only with the format events.")
]
OncePerStory = Annotated[
    bool | None, typer.Option("--once-per-story/--every-item", help="Only the first item of a story that feeds share.")
]
Content = Annotated[bool | None, typer.Option("--content/--no-content", help="Whole items; for the format events.")]
RoutingKey = Annotated[str | None, typer.Option("--routing-key", metavar="KEY", help="PagerDuty's integration key.")]
Active = Annotated[bool | None, typer.Option("--active/--inactive", help="While it is inactive, its events wait.")]
RemovedHeaders = Annotated[
    list[str] | None, typer.Option("--remove-header", metavar="NAME", help="Stop sending a header.")
]
Clear = Annotated[
    list[str] | None, typer.Option("--clear", metavar="FIELD", help=f"Back to its default: {', '.join(_CLEARABLE)}.")
]


def cleared(fields: list[str] | None) -> dict[str, Any]:
    if not set(fields or ()) <= set(_CLEARABLE):
        raise CommandError(f"--clear takes {', '.join(_CLEARABLE)}")
    return dict.fromkeys(fields or ())
