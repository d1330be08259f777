"""Writes a backup to a file, which appears whole or not at all."""

import os
import tempfile
import time
from pathlib import Path

from source_monitor import __version__
from source_monitor_cli.backup.archive import Manifest, manifest_in, write_archive
from source_monitor_cli.backup.copy_order import parts_of
from source_monitor_cli.backup.counts import Counts, Progress, counted
from source_monitor_cli.backup.store import BackupError, Store


def take_backup(store: Store, path: Path, progress: Progress = lambda _: None) -> Counts:
    counts = Counts()
    try:
        _refuse_to_replace_another_file(path)
        target = path.resolve()
        # mkstemp makes a file that only its owner can read.
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.", suffix=".partial")
        try:
            with os.fdopen(descriptor, "wb") as file:
                write_archive(file, Manifest(time.time(), __version__), counted(parts_of(store), counts, progress))
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(target)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        # Some errors of botocore are OSErrors too. They have no errno, and are not about the file.
        if error.errno is None:
            raise
        raise BackupError(f"Cannot write {path}: {error.strerror}.") from error
    return counts


def _refuse_to_replace_another_file(path: Path) -> None:
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise BackupError(f"{path} is not a file. Name the file to write, such as backup.tar.gz.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if manifest_in(file) is None:
                raise BackupError(f"{path} exists and is not a backup, so it is left alone. Choose another name.")
