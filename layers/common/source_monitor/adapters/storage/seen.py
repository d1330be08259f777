"""A source's record of entries seen, and the journal of the changes that are about to be added to it."""

import struct
from collections.abc import Sequence

from source_monitor.adapters.aws.bucket import Bucket
from source_monitor.adapters.storage import object_keys
from source_monitor.adapters.storage.format_version import FORMAT_VERSION, require_known_version
from source_monitor.adapters.storage.item_row import ItemRow
from source_monitor.domain.seen import Journal, Mark, Seen

# No item id starts with this prefix, so one query reads the record and the journal and no item.
_PREFIX = "#"
_SEEN, _JOURNAL = "seen", "journal"
# The header holds the format version, the generation, and the length of the first of two lists of marks.
_HEAD = struct.Struct(">BII")
_MARK = struct.Struct("8s" * len(Mark._fields))


class SeenStore:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket

    def load(self, source_id: str) -> tuple[Seen, Journal | None]:
        """Returns the record, and the journal too if its worker stopped before saving the record."""
        found = ItemRow.query(source_id, ItemRow.id.startswith(_PREFIX), consistent_read=True)
        rows = {row.id.removeprefix(_PREFIX): row for row in found}
        seen = Seen(*self._read(rows[_SEEN], _SEEN)) if _SEEN in rows else Seen()
        unfinished = _JOURNAL in rows and rows[_JOURNAL].generation == seen.generation
        return seen, Journal(*self._read(rows[_JOURNAL], _JOURNAL)) if unfinished else None

    def begin(self, source_id: str, journal: Journal) -> None:
        self._write(source_id, _JOURNAL, journal.generation, journal.created, journal.updated)

    def save(self, source_id: str, seen: Seen) -> None:
        self._write(source_id, _SEEN, seen.generation, seen.current, seen.departed)

    def _write(self, source_id: str, name: str, generation: int, first: Sequence[Mark], second: Sequence[Mark]) -> None:
        marks = bytes.fromhex("".join(part for mark in (*first, *second) for part in mark))
        data = _HEAD.pack(FORMAT_VERSION, generation, len(first)) + marks
        large = len(data) > object_keys.INLINE_BYTES
        if large:
            self._bucket.put(object_keys.of_source(source_id, name), data)
        ItemRow(source_id, _PREFIX + name, generation=generation, body=None if large else data).save()

    def _read(self, row: ItemRow, name: str) -> tuple[int, tuple[Mark, ...], tuple[Mark, ...]]:
        data = row.body or self._bucket.get(object_keys.of_source(row.source_id, name))
        if data is None:
            # The object was removed by hand. Item ids follow from the entries, so an empty record duplicates no item.
            return int(row.generation), (), ()
        version, generation, split = _HEAD.unpack_from(data)
        require_known_version(version, f"The record of entries seen of source {row.source_id}")
        marks = tuple(Mark(*(part.hex() for part in parts)) for parts in _MARK.iter_unpack(data[_HEAD.size :]))
        return generation, marks[:split], marks[split:]
