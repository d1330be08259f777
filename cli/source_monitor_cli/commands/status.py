"""The `status` command."""

from typing import Annotated

import typer

from source_monitor_cli.client import Client
from source_monitor_cli.commands.options import Json
from source_monitor_cli.exits import ExitCode
from source_monitor_cli.output.lines import say_json
from source_monitor_cli.views.status import say_problems, say_status


def status(
    check: Annotated[bool, typer.Option("--check", help="Print only the problems, and exit with 1 if any.")] = False,
    as_json: Json = False,
) -> None:
    """Say whether it is all working."""
    client = Client()
    current = client.status()
    if as_json:
        say_json(current)
    elif check:
        say_problems(current["problems"])
    else:
        say_status(client.url, current)
    if check and current["problems"]:
        raise typer.Exit(ExitCode.FAILED)
