"""The `ping` command."""

from typing import Annotated

import typer

from source_monitor_cli.client import Client
from source_monitor_cli.commands import typed
from source_monitor_cli.commands.options import Json
from source_monitor_cli.output.lines import hint, say, say_json
from source_monitor_cli.output.words import counted


def ping(
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="The addresses of feeds that have changed.")],
    as_json: Json = False,
) -> None:
    """Say that feeds have changed, so that they are fetched soon."""
    result = Client().sources.ping([typed.address(url) for url in urls])
    if as_json:
        say_json(result)
        return
    say(f"Pinged {counted(result['matched'], 'source')}" if result["matched"] else "No source has such a URL")
    if result["invalid"]:
        hint(f"Left out {counted(result['invalid'], 'URL')} that could not be read as http or https")
