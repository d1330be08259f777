"""Reads a whole archive before a restore writes anything."""

from dataclasses import dataclass, field
from typing import IO

from source_monitor.adapters.storage.codec import Codec
from source_monitor.adapters.storage.format_version import require_known_version
from source_monitor.domain.jobs import Job, JobKind
from source_monitor.domain.refusals import NewerFormatError
from source_monitor.domain.times import HOUR
from source_monitor_cli.backup.archive import Manifest, check_archive, read_parts
from source_monitor_cli.backup.row_kinds import text_of
from source_monitor_cli.backup.store import CONTROL, JOBS, BackupError, Rows
from source_monitor_cli.backup.unique_names import ids_by_name
from source_monitor_cli.local.disk.row_json import Row

_JOB = Codec(Job)
# The clock of the machine that took the backup may differ from the stack's.
_CLOCK_SLACK_SECONDS = HOUR


@dataclass
class SoundArchive:
    file: IO[bytes]
    name: str
    manifest: Manifest
    tables: set[str] = field(default_factory=set)
    # A source that was deleted during the backup may be in it, though some of its items are not.
    deleted_sources: set[str] = field(default_factory=set)
    ids_by_name: dict[str, str] = field(default_factory=dict)


def inspect_archive(file: IO[bytes], name: str) -> SoundArchive:
    archive = SoundArchive(file, name, check_archive(file, name))
    for part in read_parts(file, name):
        if isinstance(part, Rows):
            archive.tables.add(part.table)
            _require_known_format(part.rows, name)
            if part.table == JOBS:
                archive.deleted_sources |= _deleted_since(part.rows, archive.manifest.started_at - _CLOCK_SLACK_SECONDS)
            elif part.table == CONTROL:
                archive.ids_by_name |= ids_by_name(part.rows)
    return archive


def _require_known_format(rows: list[Row], name: str) -> None:
    try:
        require_known_version(max((int(row["v"]["N"]) for row in rows if "v" in row), default=0), f"A row in {name}")
    except NewerFormatError as error:
        raise BackupError(f"{error}.") from error


def _deleted_since(job_rows: list[Row], since: float) -> set[str]:
    purges = (_JOB.decode(text_of(row, "j")) for row in job_rows if text_of(row, "id").startswith(f"{JobKind.PURGE}-"))
    return {job.source_id for job in purges if job.source_id and job.requested_at >= since}
