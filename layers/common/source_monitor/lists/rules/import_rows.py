"""Turns the rows of a subscription list into the sources to create, and says why the others are not."""

from collections.abc import Sequence
from dataclasses import replace

from source_monitor.domain.document import ListedFeed
from source_monitor.domain.imports import ImportRow, RowResult
from source_monitor.domain.refusals import InvalidInputError
from source_monitor.domain.source_rules import MAX_NAME_LENGTH, valid_tags
from source_monitor.domain.text import clip
from source_monitor.domain.urls import MAX_URL_LENGTH, canonical, is_usable, masked, usable_url


def planned_rows(listed: Sequence[ListedFeed]) -> list[ImportRow]:
    rows: list[ImportRow] = []
    first_by_url: dict[str, int] = {}
    for index, feed in enumerate(listed):
        row = _validate_row(index + 1, feed)
        first = index if row.result else first_by_url.setdefault(canonical(row.feed_url), index)
        if first != index:
            row = _merge_repeat(rows, first, row)
        rows.append(row)
    return rows


def _validate_row(number: int, feed: ListedFeed) -> ImportRow:
    try:
        url, tags = usable_url(feed.address, "The address"), valid_tags(feed.tags)
    except InvalidInputError as error:
        return ImportRow(number, _safe_to_show(feed.address), result=RowResult.REJECTED, detail=str(error))
    name = " ".join((feed.name or "").split())[:MAX_NAME_LENGTH] or None
    website_url = feed.website_url if feed.website_url and is_usable(feed.website_url) else None
    return ImportRow(number, url, name, website_url, tags)


def _safe_to_show(address: str) -> str:
    """Masks a password before the address is cut, since a cut could hide that it is one.

    An address with no scheme is masked too.
    """
    return clip(masked(f"//{masked(address)}").removeprefix("//"), MAX_URL_LENGTH)


def _merge_repeat(rows: list[ImportRow], first: int, repeat: ImportRow) -> ImportRow:
    original = rows[first]
    try:
        tags = valid_tags(original.tags + repeat.tags)
    except InvalidInputError as error:
        return replace(repeat, result=RowResult.REJECTED, detail=f"Repeats row {original.number}; {error}")
    rows[first] = replace(original, tags=tags, name=original.name or repeat.name)
    return replace(repeat, result=RowResult.DUPLICATE, detail=f"Repeats row {original.number}, which gets its tags")
