"""The `items` and `item` commands."""

from typing import Annotated

import typer

from source_monitor_cli.client import Client
from source_monitor_cli.commands.listing import say_list
from source_monitor_cli.commands.options import All, ItemId, Json, Limit, SourceId
from source_monitor_cli.output.lines import say_json
from source_monitor_cli.views.items import say_item, say_items, say_whole_items

_EMPTY = "No items yet."


def items(
    source_id: SourceId,
    limit: Limit = None,
    every: All = False,
    as_json: Json = False,
    content: Annotated[bool, typer.Option("--content", help="Show each item whole, with its content.")] = False,
) -> None:
    """List a source's items, newest first."""
    stored, whole = Client().items, every or limit is not None
    if content:
        say_list(stored.list_whole(source_id, limit=limit), say_whole_items, _EMPTY, as_json=as_json, whole=whole)
    else:
        say_list(stored.list(source_id, limit=limit), say_items, _EMPTY, as_json=as_json, whole=whole)


def item(source_id: SourceId, item_id: ItemId, as_json: Json = False) -> None:
    """Show an item with its content."""
    (say_json if as_json else say_item)(Client().items.get(source_id, item_id))
