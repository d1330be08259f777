"""Reads chosen entries of a document again, as version 0.1.0 did."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from source_monitor.domain.document import Entry
from source_monitor.domain.errors import FetchError
from source_monitor.formats import values
from source_monitor.formats.decoding import decoded
from source_monitor.formats.feeds import links
from source_monitor.formats.feeds.fields import Fields
from source_monitor.formats.feeds.first_reading.elements import FirstElement
from source_monitor.formats.feeds.first_reading.prose import read_prose
from source_monitor.formats.feeds.first_reading.repair import well_formed
from source_monitor.formats.feeds.outline import XML_ROOTS, outline_from, scanned_feed
from source_monitor.formats.feeds.prose import Prose
from source_monitor.formats.feeds.xml_entry import Inherited, authors_of, entry_of
from source_monitor.formats.long_text import pieces_of
from source_monitor.formats.xml.elements import Element
from source_monitor.formats.xml.prolog import find_root
from source_monitor.formats.xml.references import References

_ROOT_WITHIN = 64 * 1024
# The old way of reading text takes many times its length in memory, so a longer entry's text is not read again.
_LONGEST_PROSE = 1024 * 1024
_unescaped = References().resolved


@dataclass(frozen=True)
class Places:
    """Where today's reader found a document's entries, and how."""

    # Of each entry element, also those that gave no entry.
    offsets: Sequence[int]
    # Expat counts bytes of UTF-8, and the scanner counts characters.
    in_bytes: bool
    # For each entry, the number of its element.
    numbers: Sequence[int]
    inherited: Inherited


def first_entries(
    read_body: Callable[[], bytes], content_type: str | None, max_entries: int, places: Places, wanted: Sequence[int]
) -> Iterator[Entry | None]:
    """Yields one for each index in `wanted`, or None where that version saw no entry."""
    # It knew no source's `encoding`, so this also finds the items that were garbled before one was set.
    text = decoded(read_body(), content_type).text
    elements: list[Element] = []
    if root := find_root(text, XML_ROOTS, _ROOT_WITHIN):
        try:
            scanned = scanned_feed(text, root, max_entries, knows_instructions=False)
            elements = outline_from(
                FirstElement(scanned, 0, {}, places.inherited.document_url, ""), max_entries
            ).entries
        except FetchError:
            elements = []
    by_number = _by_number(elements, text, places)
    for index in wanted:
        element = by_number.get(places.numbers[index])
        yield _entry(element, places.inherited) if isinstance(element, FirstElement) else None


def _by_number(elements: list[Element], text: str, places: Places) -> dict[int, Element]:
    if len(elements) == len(places.offsets):
        return dict(enumerate(elements))
    by_offset, position, byte_offset = {}, 0, 0
    for element in elements:
        byte_offset += sum(len(piece.encode(errors="replace")) for piece in pieces_of(text, position, element.offset))
        position = element.offset
        by_offset[byte_offset if places.in_bytes else position] = element
    return {number: by_offset[offset] for number, offset in enumerate(places.offsets) if offset in by_offset}


def _entry(element: FirstElement, inherited: Inherited) -> Entry | None:
    fields = Fields(element.children(until=element.name.rpartition(":")[2]))
    is_atom = element.name.startswith("atom:")
    prose = read_prose([well_formed(fields)], is_atom)[0] if element.length <= _LONGEST_PROSE else Prose()
    if prose is None:
        return None
    entry = entry_of(element, fields, prose, inherited)
    link = links.entry_link(element, fields, entry.guid)
    return replace(
        entry,
        link=link.url,
        link_as_written=link.as_written,
        author=authors_of(fields, lambda name: values.one_line(_unescaped(name))) or inherited.author,
        enclosures=values.distinct_enclosures(
            map(links.enclosure_of, links.attached_files(fields)[: values.MAX_REPEATS])
        ),
    )
