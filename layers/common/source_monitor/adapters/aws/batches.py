"""Sends entries to AWS in batches. A batch call can succeed yet refuse some entries, so those are sent again."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

_Entry = TypeVar("_Entry")

_WAITS_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


class IncompleteBatchError(Exception):
    pass


def chunks(entries: Sequence[_Entry], size: int) -> Iterator[Sequence[_Entry]]:
    return (entries[start : start + size] for start in range(0, len(entries), size))


def send_all(entries: Sequence[_Entry], size: int, send: Callable[[Sequence[_Entry]], Sequence[_Entry]]) -> None:
    """`send` returns the entries that were not accepted."""
    for chunk in chunks(entries, size):
        left = send(chunk)
        for wait in _WAITS_SECONDS:
            if not left:
                break
            time.sleep(wait)
            left = send(left)
        if left:
            raise IncompleteBatchError(f"AWS keeps refusing {len(left)} of {len(chunk)} entries of a batch")
