"""Bounds what a feed says of itself, which is stored and shown whatever its format."""

from collections.abc import Iterable
from dataclasses import replace

from source_monitor.domain.document import Document
from source_monitor.domain.text import clip

_DESCRIPTION_BYTES = 4000
_NAME_BYTES = 500
_CATEGORY_BYTES = 100
_MAX_CATEGORIES = 25
_MAX_HUBS = 5


def with_bounded_description(document: Document) -> Document:
    return replace(
        document,
        description=document.description and clip(document.description, _DESCRIPTION_BYTES),
        author=document.author and clip(document.author, _NAME_BYTES),
        podcast_guid=document.podcast_guid and clip(document.podcast_guid, _NAME_BYTES),
        categories=_distinct(clip(each, _CATEGORY_BYTES) for each in document.categories)[:_MAX_CATEGORIES],
        hub_urls=_distinct(document.hub_urls)[:_MAX_HUBS],
    )


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
