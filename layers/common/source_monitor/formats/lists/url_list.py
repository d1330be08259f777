"""Reads plain text that lists feeds: lines as people type them, or a spreadsheet with a header."""

import re
from dataclasses import replace

from source_monitor.domain.document import ListedFeed
from source_monitor.domain.refusals import InvalidInputError
from source_monitor.formats.lists.spreadsheet import find_header, sheet_rows
from source_monitor.formats.lists.typed_lines import ADDRESS, feeds_on, is_like_address, is_skipped

MAX_LINES = 500_000

_LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")


def read_url_list(text: str) -> list[ListedFeed]:
    """Returns nothing if no line holds an address. Lines above the first address count as a title."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InvalidInputError(f"The file has more than {MAX_LINES:,} lines; split it")
    lines = [line.strip(" \xa0\u200b\ufeff\x1a") for line in _LINE_END.split(text)]
    header = find_header(lines)
    feeds: list[ListedFeed] = []
    for number, line in enumerate(lines[: header.position] if header else lines, 1):
        # A sheet's title may name a site, so above a header only a line that starts with an address lists a feed.
        is_listed = ADDRESS.match(line) if header else feeds or is_like_address(line)
        if is_listed and not is_skipped(line):
            feeds += (replace(feed, line=number, text=line) for feed in feeds_on(line))
    if header:
        feeds += sheet_rows(lines, header)
    return feeds if any(ADDRESS.match(feed.address) for feed in feeds) else []
