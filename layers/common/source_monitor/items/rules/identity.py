"""Which entries of a document are new, edited or known. Entries are compared by their marks: a few digests each."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from source_monitor.domain.document import Entry
from source_monitor.domain.seen import NO_TRAIT, Mark, Seen
from source_monitor.domain.text import digest
from source_monitor.domain.times import DAY, Instant

DEPARTED_KEPT = 1000
_BACKFILL_AGE_SECONDS = 7 * DAY
_SCHEME = re.compile(r"^https?:", re.IGNORECASE)

_Trait = Callable[[Mark], object]


@dataclass(frozen=True)
class Change:
    entry: Entry
    mark: Mark


@dataclass(frozen=True)
class Comparison:
    created: tuple[Change, ...]
    updated: tuple[Change, ...]
    # The record to save once the changes are stored.
    seen: Seen
    disjoint: bool


def compare(entries: Sequence[Entry], seen: Seen, *, cut_short: bool = False) -> Comparison:
    distinct = {mark_of(entry): entry for entry in entries}
    known = (*seen.current, *seen.departed)
    # In a document that was cut short, a missing entry may just lie past the cut, so no other may take its item.
    pairs = _pairs(list(distinct), known, absent_have_left=not cut_short)
    taken = {mark.item_id for mark in known}
    sharing = Counter(mark.identity for mark in distinct)
    created, updated, current = [], [], []
    for mark, entry in distinct.items():
        old = pairs.get(mark)
        item_id = old.item_id if old else _free_id(mark, sharing[mark.identity] > 1, taken)
        taken.add(item_id)
        current.append(mark._replace(item_id=item_id))
        if old is None:
            created.append(Change(entry, current[-1]))
        elif old.content_hash != mark.content_hash:
            updated.append(Change(entry, current[-1]))
    matched = set(pairs.values())
    gone = [mark for mark in seen.current if mark not in matched]
    departed = [mark for mark in seen.departed if mark not in matched]
    # A feed that is empty or cut short for a moment must not push its whole archive out of the record.
    if cut_short or not current:
        current, gone = current + gone[: max(len(seen.current), DEPARTED_KEPT)], []
    disjoint = bool(distinct and seen.current) and not matched and not cut_short
    record = Seen(seen.generation + 1, tuple(current), tuple(gone + departed)[:DEPARTED_KEPT])
    return Comparison(tuple(created), tuple(updated), record, disjoint)


def seen_including(seen: Seen, marks: Iterable[Mark]) -> Seen:
    """The record once these items, written by a worker that then died, are accounted for."""
    by_item = {mark.item_id: mark for mark in (*seen.current, *marks)}
    departed = tuple(mark for mark in seen.departed if mark.item_id not in by_item)
    return Seen(seen.generation + 1, tuple(by_item.values()), departed)


def is_backfill(entry: Entry, last_success_at: Instant | None) -> bool:
    if last_success_at is None:
        return True
    return entry.published_at is not None and entry.published_at < last_success_at - _BACKFILL_AGE_SECONDS


def mark_of(entry: Entry) -> Mark:
    """Stored records and item ids follow from these digests, so what goes into them must not change."""
    enclosure = entry.enclosures[0].url if entry.enclosures else None
    link = _schemeless(entry.link)
    # The guid and the updated date are left out: some feeds change them with every request.
    content_hash = digest(
        (entry.link_as_written, entry.title, entry.author, entry.summary_html, entry.content_html),
        (entry.published_at, entry.categories, entry.image_url, entry.duration_seconds),
        [(each.url, each.type, each.length) for each in entry.enclosures],
    )
    likeness = digest(link, entry.title, entry.published_at, _schemeless(enclosure)) if link else NO_TRAIT
    return Mark("", _identity(entry), content_hash, likeness, digest(link) if link else NO_TRAIT)


def _identity(entry: Entry) -> str:
    if entry.guid:
        return digest("guid", entry.guid)
    if address := entry.link_as_written or entry.enclosure_as_written:
        return digest("address", _schemeless(address))
    return digest("text", entry.title, entry.content_html or entry.summary_html)


def _pairs(marks: list[Mark], known: Sequence[Mark], *, absent_have_left: bool) -> dict[Mark, Mark]:
    """Pairs entries with known items, surest evidence first. What stays in doubt stays unpaired."""
    pairs: dict[Mark, Mark] = {}
    under_one_identity: tuple[_Trait, ...] = (
        lambda mark: (mark.identity, mark.content_hash),
        lambda mark: mark.identity,
        lambda mark: mark.likeness != NO_TRAIT and (mark.identity, mark.likeness),
        lambda mark: mark.link != NO_TRAIT and (mark.identity, mark.link),
    )
    under_a_new_identity: tuple[_Trait, ...] = (
        lambda mark: mark.likeness != NO_TRAIT and (mark.likeness, mark.content_hash),
        lambda mark: mark.likeness != NO_TRAIT and mark.likeness,
    )
    for trait in under_one_identity + (under_a_new_identity if absent_have_left else ()):
        if len(pairs) == len(marks):
            break
        claimed, olds = set(pairs.values()), _sole_bearers(known, trait)
        for value, mark in _sole_bearers(marks, trait).items():
            if mark not in pairs and value in olds and olds[value] not in claimed:
                pairs[mark] = olds[value]
    return pairs


def _sole_bearers(marks: Iterable[Mark], trait: _Trait) -> dict[object, Mark]:
    """A trait identifies an entry only if no other has it."""
    bearers = defaultdict(list)
    for mark in marks:
        bearers[trait(mark)].append(mark)
    return {value: found[0] for value, found in bearers.items() if value and len(found) == 1}


def _free_id(mark: Mark, shared: bool, taken: set[str]) -> str:
    item_id = mark.identity
    if shared or item_id in taken:
        item_id = digest(mark.identity, mark.content_hash)
    while item_id in taken:
        item_id = digest(item_id)
    return item_id


def _schemeless(url: str | None) -> str | None:
    return url and _SCHEME.sub("", url)
