"""How much one feed document may hold."""

from collections.abc import Iterable, Iterator

from source_monitor.domain.causes import Cause
from source_monitor.domain.document import Entry
from source_monitor.domain.errors import UnexpectedResponseError
from source_monitor.domain.settings import variable_name

# What a feed says once is copied into each entry, so these bound what a small document can grow into.
MAX_INHERITED_BYTES = 2000
_MAX_ENCLOSURE_CHARACTERS = 32 * 1024 * 1024
# What an enclosure takes in memory beside its address.
_ENCLOSURE_OVERHEAD = 100

_TAGS_PER_ENTRY = 100
_LEAST_TAG_LIMIT = 1_000_000


def check_entry_count(count: int, max_entries: int) -> None:
    if count > max_entries:
        raise too_large(f"{max_entries:,} entries")


def max_parts(max_entries: int) -> int:
    """The limit on XML tags or JSON containers, which cost time and memory however few the entries are."""
    return max(_TAGS_PER_ENTRY * max_entries, _LEAST_TAG_LIMIT)


def with_bounded_addresses(entries: Iterable[Entry]) -> Iterator[Entry]:
    characters = 0
    for entry in entries:
        characters += sum(len(each.url) + _ENCLOSURE_OVERHEAD for each in entry.enclosures)
        if characters > _MAX_ENCLOSURE_CHARACTERS:
            message = f"The feed's enclosures take more than {_MAX_ENCLOSURE_CHARACTERS:,} bytes"
            raise UnexpectedResponseError(Cause.TOO_LARGE, message)
        yield entry


def too_large(limit: str) -> UnexpectedResponseError:
    message = f"The feed has more than {limit}; {variable_name('max_entries')} changes this limit"
    return UnexpectedResponseError(Cause.TOO_LARGE, message)
