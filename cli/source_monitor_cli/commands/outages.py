"""The `outages` command."""

from typing import Annotated

import typer

from source_monitor_cli.client import Client
from source_monitor_cli.commands.listing import say_list
from source_monitor_cli.commands.options import All, Json, Limit
from source_monitor_cli.views.outages import say_outages


def outages(
    only_open: Annotated[bool, typer.Option("--open", help="Only those that have not ended.")] = False,
    limit: Limit = None,
    every: All = False,
    as_json: Json = False,
) -> None:
    """List the outages of domains and of our own network."""
    rows = Client().outages.list(open=only_open, limit=limit)
    if_empty = "No outage is open." if only_open else "There has been no outage."
    say_list(rows, say_outages, if_empty, as_json=as_json, whole=every or limit is not None)
