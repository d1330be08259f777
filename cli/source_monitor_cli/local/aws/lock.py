"""The lock that lets one AWS call run at a time, because moto is not thread-safe."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

from botocore.exceptions import ConnectTimeoutError

_goes_first = ContextVar("goes_first", default=False)
_line = ContextVar("line", default="")


class AccountLock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # Each kind of worker waits in its own line, so a call that goes first has at most one from each ahead of it.
        self._lines: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def join_line(self, name: str) -> None:
        """Puts this thread in the named line.

        Lines take turns, so hundreds of fetching threads cannot starve the few of an import.
        """
        _line.set(name)

    @contextmanager
    def going_first(self) -> Iterator[None]:
        """Lets this thread's calls skip the lines, so that they stay quick while hundreds of fetches wait."""
        token = _goes_first.set(True)
        try:
            yield
        finally:
            _goes_first.reset(token)

    @contextmanager
    def held(self, timeout_seconds: float | None = None) -> Iterator[None]:
        with nullcontext() if timeout_seconds or _goes_first.get() else self._lines[_line.get()]:
            if not self._lock.acquire(timeout=timeout_seconds or -1):
                raise ConnectTimeoutError(endpoint_url="local mode")
            try:
                yield
            finally:
                self._lock.release()
