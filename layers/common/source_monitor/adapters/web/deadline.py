"""One time limit that covers a request's look-up, connection, redirects and body together."""

import time

from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import FetchTimeoutError
from source_monitor.domain.settings import Settings, variable_name


class Deadline:
    def __init__(self, settings: Settings, setting: str, source_seconds: float | None = None) -> None:
        """`source_seconds` is a source's own timeout, which replaces the stack's setting."""
        seconds: float = source_seconds or getattr(settings, setting)
        name = "the source's timeout_seconds" if source_seconds else variable_name(setting)
        self._end = time.monotonic() + seconds
        self.limit = f"{seconds:g} s ({name})"

    @property
    def seconds_left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    def timeout(self) -> float:
        """Returns the timeout for the next blocking call.

        Past the deadline this raises, since a timeout of zero would make the socket non-blocking.
        """
        if seconds := self.seconds_left:
            return seconds
        raise TimeoutError

    def missed(self) -> FetchTimeoutError:
        return FetchTimeoutError(Cause.DEADLINE, f"The server did not finish its answer within {self.limit}.")
