"""Prints webhooks, with how far behind each is."""

from collections.abc import Iterable

from source_monitor_cli.client import Webhook
from source_monitor_cli.output.lines import Span, say_fields
from source_monitor_cli.output.table import Column, say_table
from source_monitor_cli.output.words import counted, duration, listed, moment


def say_webhooks(webhooks: Iterable[Webhook]) -> int:
    columns = [Column("ID"), Column("LAG"), Column("URL", may_cut=True), Column("LAST ERROR", may_cut=True)]
    return say_table(
        columns, ([each["id"], duration(each["lag_seconds"]), each["url"], _error(each)] for each in webhooks)
    )


def say_webhook(webhook: Webhook, secret: str | None = None) -> None:
    failures = webhook["consecutive_failures"]
    say_fields(
        ("ID", webhook["id"]),
        ("URL", webhook["url"]),
        ("Secret", (secret, "bold") if secret else None),
        ("Types", listed(*webhook["types"]) or "all"),
        ("Tags", listed(*webhook["tags"]) or "any"),
        (
            "Lag",
            listed(duration(webhook["lag_seconds"]), f"{counted(failures, 'failure')} in a row" if failures else None),
        ),
        ("Delivered", moment(webhook["last_delivered_at"])),
        ("Last error", _error(webhook) if webhook["last_error"] else None),
        ("Failed at", moment(webhook["last_error_at"])),
        ("Next try", moment(webhook["next_attempt_at"])),
    )


def _error(webhook: Webhook) -> Span:
    error = webhook["last_error"] or ""
    return (error, "red") if webhook["consecutive_failures"] else (error and f"(past) {error}", "dim")
