"""The archive: a gzipped tar file, written and read one member at a time.

It holds `manifest.json`, then `rows/<table>/<number>.json` and `objects/<key>` in the order in which they were copied,
and last `end.json`.
"""

import gzip
import io
import json
import tarfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import IO, Any

from source_monitor_cli.backup.store import BackupError, BucketObject, Part, Rows
from source_monitor_cli.local.disk.row_json import from_json, to_json

ARCHIVE_VERSION = 1
_MANIFEST, _END = "manifest.json", "end.json"
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, ValueError, KeyError)
_GZIP_MARK = b"\x1f\x8b"
# Items and images are compressed already, so a higher level would only be slower.
_COMPRESSION_LEVEL = 3


@dataclass(frozen=True)
class Manifest:
    started_at: float
    release: str
    source_monitor_backup: int = ARCHIVE_VERSION


def write_archive(file: IO[bytes], manifest: Manifest, parts: Iterable[Part]) -> None:
    with (
        gzip.GzipFile("", "wb", _COMPRESSION_LEVEL, file) as packed,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.PAX_FORMAT) as tar,
    ):
        _add(tar, _MANIFEST, json.dumps(asdict(manifest)).encode())
        count = 0
        for count, part in enumerate(parts, 1):
            if isinstance(part, Rows):
                _add(tar, f"rows/{part.table}/{count}.json", to_json(part.rows).encode())
            else:
                _add(tar, f"objects/{part.key}", part.body, comment=json.dumps([part.key, part.content_type]))
        _add(tar, _END, json.dumps({"parts": count}).encode())


def manifest_in(file: IO[bytes]) -> dict[str, Any] | None:
    """Looks at the start of the file only. Returns None unless that is the start of a backup."""
    with suppress(*_DAMAGE, StopIteration, TypeError):
        member, content = next(_members(file, largest=4096))
        fields: dict[str, Any] = json.loads(content)
        if member.name == _MANIFEST and isinstance(fields["source_monitor_backup"], int):
            return fields
    return None


def check_archive(file: IO[bytes], name: str) -> Manifest:
    """Reads the whole file, and raises unless its checksum holds and this release knows its format."""
    file.seek(0)
    if file.read(len(_GZIP_MARK)) == _GZIP_MARK:
        file.seek(0)
        try:
            with gzip.GzipFile(fileobj=file, mode="rb") as packed:
                packed.seek(0, io.SEEK_END)
        except _DAMAGE as error:
            raise _damaged(name) from error
    if (fields := manifest_in(file)) is None:
        raise BackupError(f"{name} is not a backup of Source Monitor.")
    if fields["source_monitor_backup"] > ARCHIVE_VERSION:
        raise BackupError(f"{name} is from a newer Source Monitor ({fields.get('release')}); upgrade to restore it.")
    return Manifest(fields["started_at"], fields["release"])


def read_parts(file: IO[bytes], name: str) -> Iterator[Part]:
    """Raises after the last part if any are missing, as in an archive that was unpacked and packed again."""
    count = 0
    try:
        for member, content in _members(file):
            if member.name == _END and json.loads(content)["parts"] == count:
                return
            if member.name.startswith("rows/"):
                yield Rows(member.name.split("/")[1], from_json(content.decode()))
            elif member.name.startswith("objects/"):
                key, content_type = json.loads(member.pax_headers["comment"])
                yield BucketObject(key, content_type, content)
            count += member.name != _MANIFEST
    except _DAMAGE as error:
        raise _damaged(name) from error
    raise _damaged(name)


def _damaged(name: str) -> BackupError:
    return BackupError(f"{name} is damaged or cut short.")


def _members(file: IO[bytes], largest: int = -1) -> Iterator[tuple[tarfile.TarInfo, bytes]]:
    file.seek(0)
    with gzip.GzipFile(fileobj=file, mode="rb") as packed, tarfile.open(fileobj=packed, mode="r:") as tar:
        while member := tar.next():
            if member.isfile() and (content := tar.extractfile(member)):
                yield member, content.read(largest)
            _forget_members(tar)


def _add(tar: tarfile.TarFile, name: str, content: bytes, **headers: str) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime, member.pax_headers = len(content), 0o600, int(time.time()), headers
    tar.addfile(member, io.BytesIO(content))
    _forget_members(tar)


def _forget_members(tar: tarfile.TarFile) -> None:
    # tarfile lists every member that has passed, which would grow with the archive.
    tar.members.clear()  # type: ignore[attr-defined]
