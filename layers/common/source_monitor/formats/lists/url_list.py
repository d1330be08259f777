"""Reads plain text with one feed address a line, as typed or as a spreadsheet saves it."""

import csv
import re

from source_monitor.domain.document import ListedFeed
from source_monitor.domain.refusals import InvalidInputError
from source_monitor.formats.values import one_line

MAX_LINES = 500_000

_ADDRESS = re.compile(r"(?:https?://|feed:)", re.IGNORECASE)
_LIKE_ADDRESS = re.compile(r"\S*://|[\w-]++(?:\.[\w-]++)++(?:[/:]\S*)?$")
_COMMENT = re.compile(r"#|//|;\s|```")
# What may follow an address: a comment, a title after a dash or a bar, or Newsboat's quoted tags.
_REMARK = re.compile(r""" (?:#|[-–|] |(?<![,;] )").*""")
_BULLET = re.compile(r"^(?:[-*•]|[0-9]{1,6}[.)])\s+")
_CELL_BREAK = re.compile(r"[,;][ \"]")
_AFTER_LABEL = re.compile(r"(?::| [-–|]) ((?:https?://|feed:)\S++)$", re.IGNORECASE)
_QUOTES = "\"'“”‘’<>"
_DELIMITERS = "\t;,"
_HEADER = re.compile(r"(?:^|[\t;,])[\" ]*(?:feed|xml|rss)?[ _-]?(?:url|address|link|feed)[\" ]*(?:$|[\t;,])", re.I)


def read_url_list(text: str) -> list[ListedFeed]:
    """Returns nothing if no line holds an address. Lines above the first address count as a title or a header."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InvalidInputError(f"The file has more than {MAX_LINES:,} lines; split it")
    feeds: list[ListedFeed] = []
    delimiter, column = None, None
    for written in text.splitlines():
        line = _BULLET.sub("", written.strip(" \xa0\u200b\ufeff\x1a"))
        if not line.strip(f'{_DELIMITERS}" ') or _COMMENT.match(line.lstrip('"\t')):
            continue
        if not feeds and not _ADDRESS.search(line) and _HEADER.search(line):
            delimiter, column = _columns(line)
            continue
        address = _address(line, delimiter, column)
        if feeds or _ADDRESS.search(address) or _LIKE_ADDRESS.match(address):
            feeds.append(ListedFeed(address))
    return feeds if any(_ADDRESS.match(feed.address) for feed in feeds) else []


def _columns(header: str) -> tuple[str | None, int | None]:
    """The delimiter that a header uses, and which of its columns names feeds."""
    delimiter = next((each for each in _DELIMITERS if each in header), None)
    if not delimiter:
        return None, None
    named = [(number, cell.lower()) for number, cell in enumerate(_cells(header, delimiter)) if _HEADER.search(cell)]
    named.sort(key=lambda column: not any(word in column[1] for word in ("feed", "xml", "rss")))
    return delimiter, named[0][0] if named else None


def _address(line: str, delimiter: str | None, column: int | None) -> str:
    if delimiter and column is not None and column < len(cells := _cells(line, delimiter)) and cells[column].strip():
        return _unquoted(cells[column])
    line = line.strip(f"{_DELIMITERS} ")
    line = _REMARK.sub("", line) if _ADDRESS.match(line) else line
    # Commas and semicolons are legal in an address, so they part cells only where the line is plainly a row.
    is_row = "\t" in line or not _ADDRESS.match(line) or _CELL_BREAK.search(line)
    if is_row:
        for each in _DELIMITERS:
            cells = [_unquoted(cell) for cell in _cells(line, each)]
            if len(cells) > 1 and (address := next(filter(_ADDRESS.match, cells), None)):
                return address
    labelled = None if _ADDRESS.match(line) else _AFTER_LABEL.search(line)
    return labelled[1] if labelled else _unquoted(line)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]


def _unquoted(cell: str) -> str:
    cell = one_line(cell) or ""
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] in _QUOTES and cell[-1] in _QUOTES else cell
