"""Finds the stored source that an entry of the file means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from source_monitor.domain.refusals import InvalidInputError
from source_monitor.domain.urls import canonical, fully_masked, usable_url
from source_monitor_cli.client.configuration.entries import Entry, Fault
from source_monitor_cli.client.shapes.sources import Source


class StoredSources:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.by_id = {source["id"]: source for source in sources}
        # By external id and URL, with None for either. A URL is there as it is, and as an export writes it.
        self._ids: defaultdict[tuple[str | None, str | None], list[str]] = defaultdict(list)
        for source in self.by_id.values():
            for url in {None, _url_key(source["feed_url"]), _url_key(fully_masked(source["feed_url"]))}:
                for external_id in {None, source["external_id"]}:
                    if url or external_id:
                        self._ids[external_id, url].append(source["id"])

    def candidates(self, fields: Mapping[str, Any]) -> Sequence[str]:
        """Several if they share their external id, or differ only in a secret that the entry has masked."""
        if fields.get("id") in self.by_id:
            return [fields["id"]]
        external_id, url = fields.get("external_id") or None, _url_key(fields["feed_url"])
        keys = [(external_id, url), (external_id, None), (None, url)]
        return next((self._ids[key] for key in keys if key in self._ids), [])

    def match(self, entries: Sequence[Entry]) -> list[Fault]:
        """Gives each entry the `id` of its source. The stack itself finds a source by an address that it has left."""
        faults: list[Fault] = []
        first_lines: dict[tuple[str, str], int] = {}
        for entry in entries:
            ids = self.candidates(entry.fields)
            if len(ids) > 1:
                faults.append(Fault(entry.line, f"This fits the sources {ids[0]} and {ids[1]}; say which with id"))
            entry.fields.pop("id", None)
            entry.fields |= {"id": ids[0]} if len(ids) == 1 else {}
            for name, value in self._unique_values(entry.fields):
                if (name, value) in first_lines:
                    faults.append(entry.fault(name, f"{name} is the same as on line {first_lines[name, value]}"))
                first_lines.setdefault((name, value), entry.lines[name])
        return faults

    def _unique_values(self, fields: Mapping[str, Any]) -> Iterable[tuple[str, str]]:
        """What a source has already is let be, since sources may share an external id or a masked URL."""
        stored, url = self.by_id.get(fields.get("id", "")), _url_key(fields["feed_url"])
        if url and not (stored and url in (_url_key(stored["feed_url"]), _url_key(fully_masked(stored["feed_url"])))):
            yield "feed_url", url
        if (external_id := fields.get("external_id")) and not (stored and stored["external_id"] == external_id):
            yield "external_id", external_id


def _url_key(url: str) -> str | None:
    try:
        return canonical(usable_url(url))
    except InvalidInputError:
        return None
