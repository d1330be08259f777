"""How much one feed document may hold."""

from source_monitor.domain.causes import Cause
from source_monitor.domain.errors import UnexpectedResponseError
from source_monitor.domain.settings import variable_name

_TAGS_PER_ENTRY = 100
_LEAST_TAG_LIMIT = 1_000_000


def check_entry_count(count: int, max_entries: int) -> None:
    if count > max_entries:
        raise too_large(f"{max_entries:,} entries")


def max_parts(max_entries: int) -> int:
    """The limit on XML tags or JSON containers, which cost time and memory however few the entries are."""
    return max(_TAGS_PER_ENTRY * max_entries, _LEAST_TAG_LIMIT)


def too_large(limit: str) -> UnexpectedResponseError:
    message = f"The feed has more than {limit}; {variable_name('max_entries')} changes this limit"
    return UnexpectedResponseError(Cause.TOO_LARGE, message)
