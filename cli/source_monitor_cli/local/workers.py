"""The threads that run the scheduler's tick, deliver the queues' messages and expire old data."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from source_monitor_cli.local.aws.account import LocalAws
from source_monitor_cli.local.event_sources import EventSources

EXPIRY_SECONDS = 600
_IDLE_WAIT_SECONDS = 1
_log = logging.getLogger(__name__)


class Workers:
    def __init__(self, aws: LocalAws, tick_seconds: float, concurrency: dict[str, int]) -> None:
        self._sources = EventSources(aws)
        self._aws = aws
        self._stopping = threading.Event()
        self._threads = [
            self._thread("schedule", self._sources.tick, tick_seconds),
            self._thread("expiry", lambda: aws.expire(time.time()), EXPIRY_SECONDS),
            threading.Thread(target=self._report_disk, name="disk", daemon=True),
        ]
        for role, source in self._sources.queues.items():
            deliver = partial(source.deliver, _IDLE_WAIT_SECONDS)
            self._threads += [self._thread(role, deliver, 0) for _ in range(concurrency.get(role, source.concurrency))]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self, grace_seconds: float) -> bool:
        """Returns whether all running handlers ended in time."""
        self._stopping.set()
        for source in self._sources.queues.values():
            source.queue.wake()
        deadline = time.monotonic() + grace_seconds
        for thread in self._threads:
            if thread.is_alive():
                thread.join(max(0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in self._threads)

    def _report_disk(self) -> None:
        reported = None
        while not self._stopping.wait(_IDLE_WAIT_SECONDS):
            failure = self._aws.disk_failure()
            if failure and not reported:
                _log.error("%s Nothing is fetched or stored until it has room.", failure)
            elif reported and not failure:
                _log.warning("The disk has room again, and work goes on.")
            reported = failure

    def _thread(self, name: str, step: Callable[[], object], every_seconds: float) -> threading.Thread:
        def repeat() -> None:
            self._aws.lock.join_line(name)
            while not self._stopping.is_set():
                # With a full disk every message would fail, and end in a dead-letter queue.
                if self._aws.database.failure:
                    self._stopping.wait(_IDLE_WAIT_SECONDS)
                    continue
                started = time.monotonic()
                try:
                    step()
                except Exception:
                    # Lambda, too, reports a failed invocation and carries on.
                    _log.exception("%s failed", name)
                self._stopping.wait(started + every_seconds - time.monotonic())

        return threading.Thread(target=repeat, name=name, daemon=True)
