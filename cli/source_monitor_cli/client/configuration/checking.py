"""Checks a whole configuration file against the stack, and makes its plan. It changes nothing."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from source_monitor_cli.client.configuration.entries import SECTIONS, Entry, Fault, raise_faults
from source_monitor_cli.client.configuration.matching import StoredSources
from source_monitor_cli.client.configuration.plans import Change, OnProgress, Plan, faults_of, label_of, sent
from source_monitor_cli.client.transport import Transport

if TYPE_CHECKING:
    from source_monitor_cli.client.client import Client

# What a stack can have.
MAX_WEBHOOKS = 50


def checked_plan(
    client: "Client", api: Transport, sections: dict[str, list[Entry]], on_progress: OnProgress, *, prune: bool
) -> Plan:
    changes: list[Change] = []
    faults: list[Fault] = []
    for section in filter(sections.__contains__, SECTIONS):
        entries, stored = sections[section], _stored(client, section, on_progress)
        faults += StoredSources(stored).match(entries) if section == "sources" else _repeated_names(entries)
        listed = _checked(api, section, entries, faults, on_progress)
        kept = {change.id for change in listed}
        unlisted = [Change(section, "deleted", label_of(each), each["id"]) for each in stored if each["id"] not in kept]
        if section == "webhooks" and len(entries) + (0 if prune else len(unlisted)) > MAX_WEBHOOKS:
            faults.append(Fault(entries[-1].line, f"webhooks: A stack can have {MAX_WEBHOOKS} at most"))
        changes += listed + (unlisted if prune else [])
    raise_faults(faults)
    return Plan(client, api, changes)


def _stored(client: "Client", section: str, on_progress: OnProgress) -> list[Any]:
    rows: Iterable[Mapping[str, Any]] = getattr(client, section).list()
    stored = []
    for row in rows:
        stored.append(row)
        on_progress(f"Reading {section}", len(stored), 0)
    return stored


def _checked(
    api: Transport, section: str, entries: list[Entry], faults: list[Fault], on_progress: OnProgress
) -> list[Change]:
    changes: list[Change] = []
    first_by_id: dict[str, Entry] = {}
    for entry, applied in zip(entries, sent(api, section, entries, dry_run=True), strict=True):
        faults += faults_of(entry, applied)
        if applied["id"] and (first := first_by_id.setdefault(applied["id"], entry)) is not entry:
            name = "feed_url" if section == "sources" else "name"
            faults.append(entry.fault(name, f"{name}: The entry on line {first.line} is the same one, {applied['id']}"))
        label = label_of(entry.fields)
        changes.append(Change(section, applied["result"], label, applied["id"], applied["differences"], entry=entry))
        on_progress(f"Checking {section}", len(changes), len(entries))
    return changes


def _repeated_names(entries: list[Entry]) -> list[Fault]:
    first_by_name: dict[str, Entry] = {}
    return [
        entry.fault("name", f"name is the same as on line {first.lines['name']}")
        for entry in entries
        if entry.fields.get("name") and (first := first_by_name.setdefault(entry.fields["name"], entry)) is not entry
    ]
