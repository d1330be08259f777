"""Reads all the text of a stored item that a query can find."""

from source_monitor.core.context import Context
from source_monitor.domain.item import Item
from source_monitor.domain.query import ItemText
from source_monitor.formats.html.markup import plain_text


def stored_item_text(context: Context, source_id: str, item_id: str) -> ItemText | None:
    """Returns None if the item was pruned or deleted."""
    item = context.items.get(source_id, item_id, whole=True)
    return item_text(context, item) if item else None


def item_text(context: Context, whole_item: Item) -> ItemText:
    body = whole_item.body
    article = context.items.article(whole_item.source_id, whole_item.id) if whole_item.has_article else None
    return ItemText(
        title=body.title or "",
        summary=body.summary or "",
        content=plain_text(body.content) if body.content else "",
        scraped=article.text if article else "",
        author=body.author or "",
        categories=body.categories,
    )
