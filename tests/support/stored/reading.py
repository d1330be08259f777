"""Reads all that a stack stores, through the product's own stores."""

import json
from dataclasses import asdict

from source_monitor.adapters.aws.queues import fetch_hints_in, job_id_in
from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import Blocker, Category, ErrorCode
from source_monitor.domain.events import EventFilter, EventType
from source_monitor.domain.fleet import SourceFilter
from source_monitor.domain.imports import RowResult
from source_monitor.domain.item import ScrapeStatus
from source_monitor.domain.jobs import JobKind, JobStatus, Role
from source_monitor.domain.logs import Level, LogKind, LogOutcome
from source_monitor.domain.source import FeedWarning, HealthStatus, Reason
from source_monitor.domain.subscriptions import Channel

# The id of each value in which no field has its default.
FULL = "f" * 16
# Those that the oldest fixture knows of.
_DUE_FIELDS = 7
_END_OF_TIME = 9e9
_LANES = [(role, bulk) for role in Role for bulk in (False, True)]
_STORED_BY_VALUE = (
    *(Blocker, Category, Cause, Channel, ErrorCode, EventType, FeedWarning, HealthStatus, JobKind, JobStatus),
    *(Level, LogKind, LogOutcome, Reason, RowResult, ScrapeStatus),
)


def everything_in(stack):
    """As plain JSON, with every default spelled out."""
    context, now = stack.context, stack.clock()
    sources = sorted(context.source_queries.matching(SourceFilter(), None, 100).rows, key=lambda source: source.id)
    job_ids = [row["id"]["S"] for row in stack.aws.rows("JobsTable")]
    found = {
        "sources": [_of_source(context, source) for source in sources],
        "due": [due[:_DUE_FIELDS] for due in context.source_queries.due_by(_END_OF_TIME)],
        "paused": [
            each.id for each in context.source_queries.matching(SourceFilter(HealthStatus.AUTO_PAUSED), None, 100).rows
        ],
        "notable": [entry.id for entry in context.logs.notable(None, None, None, 100).rows],
        "events": list(context.events.between("", "9", EventFilter(), 100)),
        "jobs": context.jobs.several(job_ids),
        "due_jobs": [context.jobs.due(role, bulk=bulk, since=0, now=_END_OF_TIME, limit=100) for role, bulk in _LANES],
        "tasks": context.tasks(JobKind.SCRAPE, FULL).first(100),
        "subscriptions": context.subscriptions.all(),
        "imports": [context.imports.load(job_id, 0) for job_id in sorted(job_ids)],
        "domains": [
            context.domains.all_holds(now),
            context.domains.all_slots(now),
            context.domains.take_turn("example.com", 1, now, now) is None,
        ],
        "stack": [context.stack_rows.load_sweep(), context.stack_rows.load_totals()],
        "images": [
            stack.call("GET", f"/v1/sources/{FULL}/{path}").body.hex()
            for path in ("favicon", f"items/{FULL}/images/{FULL}")
        ],
        "names": {kind.__name__: dict.fromkeys(kind, True) for kind in _STORED_BY_VALUE},
        "messages": {role: _messages(stack, role) for role in Role},
    }
    return json.loads(json.dumps(found, default=asdict))


def _of_source(context, source):
    item_ids = context.items.newest_ids(source.id, None, 100).rows
    items = [context.items.get(source.id, item_id, whole=True) for item_id in item_ids]
    return {
        "source": source,
        "owner_of_its_url": context.sources.owner_of(source.config.feed_url),
        "items": items,
        "articles": [context.items.article(source.id, item.id) for item in items if item.has_article],
        "seen": context.seen.load(source.id),
        "logs": context.logs.of_source(source.id, None, None, None, 100).rows,
    }


def _messages(stack, role):
    read = fetch_hints_in if role is Role.FETCH else job_id_in
    return [read(message.body) for message in stack.aws.queue(role).messages()]
