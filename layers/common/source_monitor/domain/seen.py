"""The compact record of the entries that a source has shown."""

from dataclasses import dataclass
from typing import NamedTuple

NO_TRAIT = "0" * 16


class Mark(NamedTuple):
    """One entry, as five digests of 16 hex digits each."""

    item_id: str
    identity: str
    content_hash: str
    # A digest of link, title, date and enclosure together. For an entry with no link, this and `link` are NO_TRAIT.
    likeness: str
    link: str


@dataclass(frozen=True)
class Seen:
    # The generation rises with each save, which tells one edit of an entry from a later, identical edit.
    generation: int = 0
    current: tuple[Mark, ...] = ()
    # The marks of entries that have left the feed, most recent first.
    departed: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class Journal:
    """The items that a worker was about to write. After a crash, the next worker announces them from this list."""

    generation: int
    created: tuple[Mark, ...]
    updated: tuple[Mark, ...]
