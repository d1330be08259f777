"""Workers store items at once, stall in their writes to the event log, and die. A reader keeps its cursor."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import pytest

from source_monitor.domain.settings import LEASE_SECONDS
from tests.support.crashes.faults import Death, is_write
from tests.support.crashes.world import quiet_and_quick
from tests.support.site import entry, rss

WORKERS = 4
ALL_WRITES = 100
# One round for each. A fetch of two new entries makes nine writes, and more if it has to repeat one.
WRITES_TO_LIVE = (*range(10), ALL_WRITES)

_here = threading.local()


@dataclass
class Worker:
    writes_to_live: int
    stalls: bool


class Reader:
    """Has a thread of its own, on which nothing fails."""

    def __init__(self, stack, thread):
        self.stack, self.thread, self.query, self.events = stack, thread, "", []

    def catch_up(self):
        self.thread.submit(self._read).result()

    def _read(self):
        page = {"caught_up": False}
        while not page["caught_up"]:
            page = self.stack.ok("GET", f"/v1/events?limit=3{self.query}")
            self.events += page["data"]
            self.query = f"&cursor={page['next_cursor']}"


@pytest.fixture
def reader(stack, monkeypatch):
    def pool_of_this_worker(threads):
        worker = getattr(_here, "worker", None)
        return ThreadPoolExecutor(threads, initializer=setattr, initargs=(_here, "worker", worker))

    monkeypatch.setattr("source_monitor.core.thread_pool.ThreadPoolExecutor", pool_of_this_worker)
    with ThreadPoolExecutor(1) as thread, quiet_and_quick(stack):
        yield Reader(stack, thread)


def misfortune(stack, reader):
    events_table, counting = stack.aws.template.name("EventsTable"), threading.Lock()

    def hook(call, apply):
        if (worker := getattr(_here, "worker", None)) is None:
            return apply()
        with counting:
            worker.writes_to_live -= is_write(call)
            if worker.writes_to_live < 0:
                raise Death
        if worker.stalls and events_table in call.params.get("RequestItems", ()):
            # The write has its position, and lands only once the reader has passed that.
            worker.stalls = False
            stack.clock.advance(stack.context.settings.event_settle_seconds + 1)
            reader.catch_up()
        return apply()

    return hook


def run_round(stack, reader, sources, workers):
    def work(worker, message):
        _here.worker = worker
        with suppress(Death):
            stack.deliver("fetch", message)

    stack.clock.advance(LEASE_SECONDS)
    for source in sources:
        stack.ok("POST", f"/v1/sources/{source['id']}/fetch")
    with ThreadPoolExecutor(WORKERS) as pool:
        running = pool.map(work, workers, stack.aws.queue("fetch").purge())
        reader.catch_up()
        list(running)


def test_every_stored_item_reaches_the_reader_even_if_its_entry_has_left_the_feed(stack, reader):
    sites = [stack.site(rss()) for _ in range(WORKERS)]
    sources = [stack.add(site.feed_url) for site in sites]
    with stack.aws.intercepted(misfortune(stack, reader)):
        for number in WRITES_TO_LIVE:
            for site in sites:
                site.serve(rss(entry(f"{number}a"), entry(f"{number}b")))
            workers = [Worker(number, stalls=index % 2 == 0) for index in range(WORKERS)]
            run_round(stack, reader, sources, workers)
            # Whoever comes next finds other entries, and clears up what the dead left.
            for site in sites:
                site.serve(rss())
            run_round(stack, reader, sources, [Worker(ALL_WRITES, stalls=False) for _ in sources])

    stack.clock.advance(60)
    stack.run()
    stack.events()
    reader.catch_up()

    stored = {(item["source_id"], item["id"]) for source in sources for item in stack.items(source)}
    created = {event["id"]: event for event in reader.events if event["type"] == "item.created"}.values()
    assert sorted((event["source_id"], event["data"]["item"]["id"]) for event in created) == sorted(stored)
    # Three rounds end before their first item, and one between its two.
    assert len(stored) == WORKERS * (2 * len(WRITES_TO_LIVE) - 7)
