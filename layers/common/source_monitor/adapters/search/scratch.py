"""A temporary folder that does not outlive its process for long, even if the process is killed."""

import fcntl
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from pathlib import Path

_PREFIX = "source-monitor-index-"
_LOCK = "lock"


class ScratchFolder:
    """Lambda keeps /tmp when it restarts a function that timed out, so what that one left would fill the disk."""

    def __init__(self) -> None:
        for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
            with suppress(OSError), lock.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(lock.parent)
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        # The file gets its name only once it is locked, or another process could take the folder for abandoned.
        descriptor, unnamed = tempfile.mkstemp(dir=self.path)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        Path(unnamed).rename(self.path / _LOCK)
        weakref.finalize(self, _remove, self.path, descriptor)


def _remove(path: Path, descriptor: int) -> None:
    shutil.rmtree(path, ignore_errors=True)
    os.close(descriptor)
