"""What applying a configuration file would change, and the requests that change it."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from source_monitor.lists.rules.differences import shown
from source_monitor_cli.client.configuration.entries import Entry, Fault, raise_faults
from source_monitor_cli.client.errors import NotFoundError, SourceMonitorError
from source_monitor_cli.client.shapes.work import AppliedEntry, FieldDifference
from source_monitor_cli.client.transport import Transport

if TYPE_CHECKING:
    from source_monitor_cli.client.client import Client

# Takes the name of the stage, how many entries it has done, and how many it has in all.
OnProgress = Callable[[str, int, int], object]

CHECKED_AT_ONCE = 200
# A request must end within API Gateway's 30 seconds, on a busy laptop too.
WRITTEN_AT_ONCE = 50
_BYTES_AT_ONCE = 500_000
_DELETED_AT_ONCE = 1000


@dataclass
class Change:
    section: str
    # One of created, updated, unchanged and deleted.
    result: str
    # Its name or its masked URL.
    label: str
    id: str | None
    differences: list[FieldDifference] = field(default_factory=list)
    # A new webhook's signing secret, once the plan has been applied.
    secret: str | None = field(default=None, repr=False)
    entry: Entry | None = field(default=None, repr=False)


class Plan:
    """Nothing has been changed until `apply` is called."""

    def __init__(self, client: "Client", transport: Transport, changes: list[Change]) -> None:
        self._client, self._api, self.changes = client, transport, changes

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(change.result for change in self.changes)
        return {result: counted[result] for result in ("created", "updated", "unchanged", "deleted")}

    def apply(self, on_progress: OnProgress = lambda *_: None) -> None:
        """If it stops partway, applying the file again does the rest."""
        try:
            # Their number is limited, so old webhooks make room first. Sources are deleted only once all else is done.
            for change in self._changes("webhooks", "deleted") + self._changes("feeds", "deleted"):
                self._remove(change)
            for section in ("webhooks", "feeds", "sources"):
                self._write(section, self._changes(section, "created", "updated"), on_progress)
            self._delete_sources([change.id or "" for change in self._changes("sources", "deleted")], on_progress)
        except (SourceMonitorError, KeyboardInterrupt) as error:
            error.add_note("Part of the file may have been applied; apply it again for the rest")
            raise

    def _changes(self, section: str, *results: str) -> list[Change]:
        return [change for change in self.changes if change.section == section and change.result in results]

    def _remove(self, change: Change) -> None:
        with suppress(NotFoundError):
            (self._client.webhooks if change.section == "webhooks" else self._client.feeds).remove(change.id or "")

    def _write(self, section: str, changes: list[Change], on_progress: OnProgress) -> None:
        entries = [change.entry for change in changes if change.entry]
        faults: list[Fault] = []
        replies = sent(self._api, section, entries, dry_run=False)
        for done, (change, entry, applied) in enumerate(zip(changes, entries, replies, strict=True), 1):
            change.id, change.secret = applied["id"], applied["secret"]
            faults += faults_of(entry, applied)
            on_progress(f"Writing {section}", done, len(changes))
        raise_faults(faults, "The stack changed after the file was checked")

    def _delete_sources(self, ids: list[str], on_progress: OnProgress) -> None:
        for start in range(0, len(ids), _DELETED_AT_ONCE):
            on_progress("Deleting sources", start, len(ids))
            started = self._client.sources.bulk("delete", ids=ids[start : start + _DELETED_AT_ONCE])
            job = self._client.jobs.wait(started["id"])
            if job["status"] == "failed" or job["counts"]["refused"]:
                raise SourceMonitorError(f"Not every source was deleted: {job['detail']}")


def sent(api: Transport, section: str, entries: Sequence[Entry], *, dry_run: bool) -> Iterator[AppliedEntry]:
    first_fetch_at = None
    for batch in _batches(entries, CHECKED_AT_ONCE if dry_run else WRITTEN_AT_ONCE):
        body = {"section": section, "entries": batch, "dry_run": dry_run, "first_fetch_at": first_fetch_at}
        reply = api.json("POST", "/v1/apply", body=body, repeatable=True)
        first_fetch_at = reply["first_fetch_at"]
        yield from reply["data"]


def faults_of(entry: Entry, applied: AppliedEntry) -> list[Fault]:
    return [entry.fault(error["field"], error["detail"]) for error in applied["errors"]]


def label_of(fields: Mapping[str, Any]) -> str:
    return str(shown("feed_url", fields.get("feed_url")) or fields.get("name") or fields.get("id"))


def _batches(entries: Sequence[Entry], most: int) -> Iterator[list[object]]:
    batch: list[object] = []
    size = 0
    for entry in entries:
        entry_size = len(json.dumps(entry.fields))
        if batch and (len(batch) == most or size + entry_size > _BYTES_AT_ONCE):
            yield batch
            batch, size = [], 0
        batch.append(entry.fields)
        size += entry_size
    if batch:
        yield batch
