"""Fills a stack with data of every kind. `python -m tests.support.stored.writing FILE` saves it as a fixture."""

import sys
from dataclasses import replace
from pathlib import Path

from source_monitor.adapters.storage import object_keys
from source_monitor.domain.fleet import Totals
from source_monitor.domain.imports import ImportRow
from source_monitor.domain.item import Article, CopiedImage, Item, ItemBody, ScrapeStatus
from source_monitor.domain.jobs import Job, JobKind, Task
from source_monitor.domain.logs import LogEntry, LogKind
from source_monitor.domain.scheduling import FetchHint, FetchMessage, Slots, Sweep
from source_monitor.domain.source import Source
from source_monitor.domain.subscriptions import Subscription
from tests.support.crashes import faults
from tests.support.crashes.fetches import PNG, failed
from tests.support.crashes.snapshot import Snapshot
from tests.support.crashes.sweep import Trial, act_out
from tests.support.crashes.world import running_world
from tests.support.site import entry, rss
from tests.support.stored.fixture import save
from tests.support.stored.reading import FULL, everything_in
from tests.support.stored.samples import filled

# One entry for each thing that an identity can follow from.
FEED = (
    entry(1, published="Mon, 05 Jan 2026 10:00:00 GMT", extra="<category>news</category><author>Ann</author>"),
    entry(2, guid=""),
    entry(3, guid="", link="", extra='<enclosure url="https://example.com/3.mp3" type="audio/mpeg" length="3"/>'),
    entry(4, guid="", link=""),
)


def write_values_with_every_field(context):
    now, source = context.now(), filled(Source)
    source = replace(source, id=FULL, config=replace(source.config, feed_url="https://example.com/feed"))
    context.sources.create(replace(source, lease=None))
    context.sources.claim(FULL, source.lease, now)
    context.sources.note_favicon(FULL, "image/png")
    context.bucket.put(object_keys.of_favicon(FULL), PNG.body)
    item = replace(filled(Item), source_id=FULL, id=FULL)
    inline_bytes, object_keys.INLINE_BYTES = object_keys.INLINE_BYTES, 0
    for body in (ItemBody(), item.body):
        context.items.put(replace(item, body=body), 0, only_if_present=False)
    context.seen.save(FULL, context.seen.load(FULL)[0])
    object_keys.INLINE_BYTES = inline_bytes
    context.items.note_scrape(item, ScrapeStatus.PARTIAL, filled(Article))
    context.items.note_images(item, [CopiedImage(FULL, "https://example.com/a.png", "image/png")])
    context.bucket.put(object_keys.of_image(FULL, FULL, FULL), PNG.body)
    for kind in LogKind:
        context.logs.add(replace(filled(LogEntry), source_id=FULL, kind=kind))
    context.jobs.request(replace(filled(Job), id=FULL), now)
    context.jobs.claim(FULL, source.lease, now)
    context.tasks(JobKind.SCRAPE, FULL).add([filled(Task), Task("plain", now)])
    context.subscriptions.ensure(replace(filled(Subscription), id=FULL))
    context.imports.save(FULL, 0, [filled(ImportRow)])
    context.domains.hold("example.com", now + 3600)
    context.domains.book({"example.com": Slots(now + 3600, now + 60)})
    context.domains.take_turn("example.com", 3600, now, now)
    context.stack_rows.save_sweep(filled(Sweep))
    context.stack_rows.save_totals(filled(Totals))


def leave_work_unfinished(world):
    stack = world.stack
    site = world.site(rss(*FEED[1:], entry("gone")))
    source = stack.add(site.feed_url, name="interrupted")
    site.serve(rss(*FEED[1:]))
    stack.fetch(source)
    site.serve(rss(*FEED))
    _, paused = failed(world, 4)
    # Each dies at its event: the first leaves a journal, and the second a job that announces the pause.
    for dying, calls_to_live in ((source, 4), (paused, 3)):
        stack.ok("POST", f"/v1/sources/{dying['id']}/fetch")
        act_out(world, lambda: world.work("fetch"), Trial(calls_to_live, faults.death))
    stack.ok("POST", "/v1/imports", b"https://example.com/imported", content_type="text/plain")
    for chosen in ({"ids": [paused["id"]]}, {"filter": {"health_status": "auto_paused"}}):
        stack.ok("POST", "/v1/sources/bulk", {"action": "tag", "tags": list(chosen), **chosen})
    stack.context.queues.send_fetches([FetchMessage((FetchHint(FULL), FetchHint(source["id"], "example.com")))])
    stack.context.queues.nudge_subscriptions(0)


if __name__ == "__main__":
    with running_world() as running, running.afresh():
        leave_work_unfinished(running)
        write_values_with_every_field(running.stack.context)
        save(Path(sys.argv[1]), Snapshot.of(running.stack), everything_in(running.stack))
