"""Stores an import's rows in the bucket, split into parts so that no job step or API page has to read them all."""

from collections.abc import Sequence
from dataclasses import dataclass

from source_monitor.adapters.aws.bucket import Bucket
from source_monitor.adapters.storage import object_keys
from source_monitor.adapters.storage.codec import Codec
from source_monitor.adapters.storage.format_version import FORMAT_VERSION, require_known_version
from source_monitor.domain.imports import ImportRow

ROWS_PER_PART = 200


@dataclass(frozen=True)
class _Part:
    v: int
    rows: tuple[ImportRow, ...]


_PART = Codec(_Part)


class ImportStore:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket

    def save(self, import_id: str, part: int, rows: Sequence[ImportRow]) -> None:
        self._bucket.put(object_keys.of_import(import_id, part), _PART.pack(_Part(FORMAT_VERSION, tuple(rows))))

    def load(self, import_id: str, part: int) -> tuple[ImportRow, ...]:
        packed = self._bucket.get(object_keys.of_import(import_id, part))
        if not packed:
            return ()
        stored = _PART.unpack(packed)
        require_known_version(stored.v, f"The list of {import_id}")
        return stored.rows
