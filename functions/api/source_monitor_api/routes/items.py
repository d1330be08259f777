"""Items, and requests to scrape one."""

from typing import Annotated

from aws_lambda_powertools.event_handler import Response
from aws_lambda_powertools.event_handler.openapi.params import Query

from source_monitor.domain.events import item_fields
from source_monitor.domain.item import Item
from source_monitor.domain.refusals import NotFoundError
from source_monitor.enrichment.request_scrapes import request_scrape
from source_monitor.formats.html.markup import with_image_urls
from source_monitor.runtime.wiring import current_context
from source_monitor.sources.manage_sources import existing_source
from source_monitor_api.app import answer, app, own_url
from source_monitor_api.openapi import replies
from source_monitor_api.paging import DEFAULT_LIMIT, Cursor, Cursors, Limit
from source_monitor_api.reply_size import REPLY_BYTES, bytes_in_reply, fitting_page
from source_monitor_api.shapes.common import JobView
from source_monitor_api.shapes.item_view import Image, ItemList, ItemPreview, ItemView

_CURSORS = Cursors("items", "[0-9a-f]{35}")
# Only the long texts are split into parts. If the other fields exceed this size, they are cut as in lists.
_OTHER_FIELDS_BYTES = 400_000


@app.get("/v1/sources/<source_id>/items", summary="A source's items, newest first")
def list_items(source_id: str, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT) -> ItemList:
    context = current_context()
    source = existing_source(context, source_id)

    def page_of(rows: int) -> ItemList:
        page = context.items.newest_ids(source.id, _CURSORS.key(cursor), rows)
        items = context.items.several(source.id, page.rows)
        previews = [ItemPreview(**item_fields(item, whole=False)) for item in items]
        return ItemList(data=previews, next_cursor=_CURSORS.after(page.next_key))

    return fitting_page(page_of, limit)


@app.get("/v1/sources/<source_id>/items/<item_id>", summary="Show an item with its content")
def get_item(source_id: str, item_id: str, part: Annotated[int, Query(ge=0, le=1000)] = 0) -> ItemView:
    item = existing_item(source_id, item_id, whole=True)
    article = current_context().items.article(source_id, item_id) if item.has_article else None
    images = [
        Image(
            url=own_url(f"/v1/sources/{source_id}/items/{item_id}/images/{each.id}"),
            original_url=each.url,
            type=each.type,
        )
        for each in item.images
    ]
    content, copies = item.body.content, {image.original_url: image.url for image in images}
    texts = {
        "content": with_image_urls(content, copies) if content and copies else content,
        "summary": item.body.summary,
        "scraped_text": article.text if article else None,
        "scraped_html": article.html if article else None,
    }
    shown, next_part = _part_of(texts, part)
    fields = item_fields(item, whole=True) | {"summary": None}
    if bytes_in_reply(fields) > _OTHER_FIELDS_BYTES:
        fields = item_fields(item, whole=False)
    return ItemView.model_validate({**fields, **shown, "images": images, "next_part": next_part})


@app.post(
    "/v1/sources/<source_id>/items/<item_id>/scrape", summary="Scrape an item", responses=replies(202, JobView, 409)
)
def scrape_item(source_id: str, item_id: str) -> Response[JobView]:
    return answer(202, JobView.of(request_scrape(current_context(), existing_item(source_id, item_id))))


def existing_item(source_id: str, item_id: str, *, whole: bool = False) -> Item:
    context = current_context()
    item = context.items.get(existing_source(context, source_id).id, item_id, whole=whole)
    if item is None:
        raise NotFoundError("The source has no item with this id")
    return item


def _part_of(texts: dict[str, str | None], part: int) -> tuple[dict[str, str | None], int | None]:
    present = [text for text in texts.values() if text]
    if part == 0 and bytes_in_reply(present) <= REPLY_BYTES:
        return texts, None
    # No character takes more than four bytes, escaped or not.
    length = REPLY_BYTES // (4 * max(len(present), 1))
    start, end = part * length, (part + 1) * length
    shown = {name: text and text[start:end] for name, text in texts.items()}
    return shown, part + 1 if any(len(text) > end for text in present) else None
