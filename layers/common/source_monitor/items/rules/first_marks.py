"""Finds the items of entries that version 0.1.0 read otherwise than today's reader does, and so marked otherwise."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from source_monitor.domain.document import Document, Entry
from source_monitor.domain.seen import Mark, Seen
from source_monitor.items.rules.identity import Change, Comparison, mark_of


class Renewed(NamedTuple):
    # The record with today's marks in place of that version's.
    seen: Seen
    # The entries whose items must be written again, though the renewed record shows no change.
    corrected: tuple[Change, ...] = ()


def with_todays_marks(seen: Seen, document: Document, comparison: Comparison, *, has_encoding: bool = False) -> Renewed:
    """`comparison` is of the document with `seen`. Only the entries that seem new in it are read again.

    That version knew no `encoding`, so for a source that has one, this also finds items garbled before it was set.
    """
    listed = {mark.item_id for mark in comparison.seen.current[: len(document.entries)]}
    unclaimed: defaultdict[str, list[Mark]] = defaultdict(list)
    for old in (*seen.current, *seen.departed):
        # Leaving out the marks of today's making spares nearly every feed the second reading.
        is_todays = old.item_id in seen.traits and seen.traits[old.item_id].are_from_entry
        if old.item_id not in listed and (has_encoding or not is_todays):
            unclaimed[old.identity].append(old)
    if not (document.first_entries and comparison.created and unclaimed):
        return Renewed(seen)
    index_of = {id(entry): index for index, entry in enumerate(document.entries)}
    firsts = document.first_entries([index_of[id(change.entry)] for change in comparison.created])
    by_content = {(old.identity, old.content_hash): old for olds in unclaimed.values() for old in olds}
    renewed: dict[str, Mark] = {}
    corrected = []
    for change, first in zip(comparison.created, firsts, strict=True):
        marks = list(_possible_marks(first))
        unedited = (by_content.get((mark.identity, mark.content_hash)) for mark in marks)
        if same := next((old for old in unedited if old and old.item_id not in renewed), None):
            renewed[same.item_id] = change.mark._replace(item_id=same.item_id)
            if same.content_hash != change.mark.content_hash:
                corrected.append(Change(change.entry, renewed[same.item_id]))
        elif marks and marks[0].identity != change.mark.identity and len(olds := unclaimed[marks[0].identity]) == 1:
            # The feed has changed the entry too. Under today's identity, the usual rules say whether that is an edit.
            renewed.setdefault(olds[0].item_id, olds[0]._replace(identity=change.mark.identity))
    return Renewed(_with_marks(seen, renewed, {each.mark.item_id for each in corrected}), tuple(corrected))


def _possible_marks(first: Entry | None) -> Iterable[Mark]:
    """Its date is as we read it today, but that version could read fewer."""
    return map(mark_of, (first, replace(first, published_at=None))) if first else ()


def _with_marks(seen: Seen, marks: dict[str, Mark], without_traits: set[str]) -> Seen:
    if not marks:
        return seen
    current, departed = (tuple(marks.get(old.item_id, old) for old in olds) for olds in (seen.current, seen.departed))
    traits = {item_id: each for item_id, each in seen.traits.items() if item_id not in without_traits}
    return replace(seen, current=current, departed=departed, traits=traits)
