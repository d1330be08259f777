"""The `describe` command."""

from source_monitor_cli.client import Client
from source_monitor_cli.commands.options import Json, SourceId
from source_monitor_cli.output.lines import say_json
from source_monitor_cli.views.feed_description import say_feed_description


def describe(source_id: SourceId, as_json: Json = False) -> None:
    """Show what a source's feed says of itself."""
    feed = Client().sources.feed(source_id)
    if as_json:
        say_json(feed)
    else:
        say_feed_description(feed, source_id)
